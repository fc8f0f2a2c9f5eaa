"""Borrow the memory of a tensor on the CPU, through DLPack."""

import ctypes
import math
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p
from typing import Any

_ON_THE_HOST = (1, 3)  # the CPU's memory, and CUDA's pinned memory
_KINDS = {0: "int", 1: "int", 2: "float", 4: "bfloat", 5: "float", 6: "int"}
_COMPLEX, _READ_ONLY = 5, 1


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("dimensions", c_int32),
        ("kind", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("version", c_uint32 * 2),
        ("owner_and_deleter", c_void_p * 2),
        ("flags", c_uint64),
        ("tensor", _Tensor),
    )


_name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_pointer_in = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def borrow(value: Any) -> tuple[memoryview, str]:
    """Its bytes, and the name of its element's type."""
    if value.__dlpack_device__()[0] not in _ON_THE_HOST:
        raise TypeError("the tensor is not on the CPU; pass a copy that is")
    try:
        capsule = value.__dlpack__(max_version=(1, 0))
    except TypeError:  # written before DLPack 1.0
        capsule = value.__dlpack__()
    name = _name_of(capsule)
    address, flags = _pointer_in(capsule, name), 0
    if name == b"dltensor_versioned":
        versioned = _Versioned.from_address(address)
        tensor, flags = versioned.tensor, versioned.flags
    else:
        tensor = _Tensor.from_address(address)
    shape = tensor.shape[: tensor.dimensions]
    if tensor.strides and 0 not in shape:
        for axis, size in enumerate(shape):
            if size > 1 and tensor.strides[axis] != math.prod(shape[axis + 1 :]):
                raise TypeError("the tensor is not contiguous in row-major order; pass a copy")
    size = (math.prod(shape) * tensor.lanes * tensor.bits + 7) // 8
    memory: Any = (ctypes.c_char * size).from_address((tensor.data or 0) + tensor.byte_offset)
    memory.capsule = capsule  # which frees the tensor once the view is gone
    view = memoryview(memory).toreadonly() if flags & _READ_ONLY else memoryview(memory)
    bits = tensor.bits // (2 if tensor.kind == _COMPLEX else 1)
    return view, f"{_KINDS[tensor.kind]}{bits}" if tensor.kind in _KINDS else ""
