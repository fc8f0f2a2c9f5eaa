"""Python values as a kernel's arguments: scalars are checked, buffers go in and come back."""

import ctypes
import re
import struct
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

from ptxtool.device.interface import Device
from ptxtool.formats.ptx.declarations import Declaration
from ptxtool.run.calling.arrays import address_of, check_element, contiguous, host_array
from ptxtool.run.calling.buffers import Buffer

_POINTER = re.compile(r"[*&][\w ]*$|\(\*\)")
_FLOAT_FORMATS = {2: "<e", 4: "<f", 8: "<d"}
_FLOAT_TYPES = {"float": "f32", "double": "f64"}


class Arguments:
    def __init__(
        self,
        kernel: str,
        parameters: Sequence[Declaration],
        source_types: Sequence[str],
        values: Sequence[object],
    ):
        """`source_types` are the parameters' types in C++, if the image tells them."""
        if len(values) != len(parameters):
            raise TypeError(f"'{kernel}' takes {len(parameters)} arguments, not {len(values)}")
        if len(source_types) != len(parameters):
            source_types = [""] * len(parameters)
        self.packed: list[bytes] = []
        self._buffers: dict[int, memoryview] = {}
        self._addresses: dict[int, int] = {}
        self._allocations: list[int] = []
        has_marks = any(each.pointer for each in parameters)
        for index, argument in enumerate(zip(parameters, source_types, values, strict=True)):
            try:
                packed = _pack(*argument, _may_point(*argument, has_marks))
            except (TypeError, OverflowError) as error:
                raise type(error)(f"argument {index + 1} of '{kernel}': {error}") from None
            if isinstance(packed, memoryview):
                self._buffers[index] = packed
            self.packed.append(b"" if isinstance(packed, memoryview) else packed)

    def copy_in(self, device: Device) -> None:
        for group in _overlapping(self._buffers):
            size = max(offset + self._buffers[index].nbytes for index, offset in group.items())
            label = f"the buffer of argument {min(group) + 1}"
            start = device.allocate(bytes(size), label)
            self._allocations.append(start)
            for index, offset in group.items():
                device.write(start + offset, self._buffers[index].tobytes())
                self._addresses[index] = start + offset
                self.packed[index] = struct.pack("<Q", start + offset)

    def copy_out(self, device: Device) -> None:
        for index, view in self._buffers.items():
            if not view.readonly and view.nbytes:
                ctypes.memmove(
                    address_of(view),
                    device.read(self._addresses[index], view.nbytes),
                    view.nbytes,
                )
        for address in self._allocations:
            device.free(address)


def _may_point(parameter: Declaration, source_type: str, value: Any, has_marks: bool) -> bool:
    if parameter.size != 8 or parameter.shape:
        return False
    if parameter.pointer or parameter.type:
        return _FLOAT_TYPES.get(source_type, parameter.type)[:1] != "f"
    # In a cubin, a small structure looks like a pointer that has no mark.
    if source_type or has_marks:
        return bool(_POINTER.search(source_type))
    if isinstance(value, bytes) and len(value) == 8:
        raise TypeError(
            "a cubin does not tell whether 8 bytes are a structure or what a pointer points to;"
            " pass a ctypes.Structure, or a bytearray"
        )
    return True


def _pack(
    parameter: Declaration, source_type: str, value: Any, may_point: bool
) -> bytes | memoryview:
    """The parameter's bytes, or the buffer that it is to point to."""
    size = parameter.size
    # A struct has no type, nor has any parameter in a cubin.
    kind = "" if parameter.shape else _FLOAT_TYPES.get(source_type, parameter.type)[:1]
    wanted = "a pointer" if parameter.pointer else f"{size} bytes"
    if kind and kind != "b" and not parameter.pointer:
        wanted = f"a {8 * size}-bit {'float' if kind == 'f' else 'integer'}"
    mismatch = TypeError(f"expected {wanted}, got {type(value).__name__}")
    if value is None and may_point:
        return bytes(8)
    is_int128 = size == parameter.align == 16
    if isinstance(value, Integral) and kind != "f" and (is_int128 or not parameter.shape):
        value = int(value)
        if not -(1 << 8 * size - 1) <= value < 1 << 8 * size:
            raise OverflowError(f"{value} does not fit in {8 * size} bits")
        return int(value % (1 << 8 * size)).to_bytes(size, "little")
    if isinstance(value, Real) and (isinstance(value, int | float) or kind == "f"):
        # Two bytes could be a half or a bfloat16, and a struct could hold anything.
        if not (kind == "f" or (kind in ("", "b") and not parameter.shape and size in (4, 8))):
            raise mismatch
        return struct.pack(_FLOAT_FORMATS[size], value)
    if isinstance(value, Buffer) and may_point:
        check_element(value.element, source_type)
        return struct.pack("<Q", value.address)
    if not (array := host_array(value)):
        raise mismatch
    view = array.view
    if view.ndim and may_point:
        check_element(array.element, source_type)
        return contiguous(array)
    if view.nbytes != size or (view.ndim and kind):
        raise mismatch
    if kind in ("f", "u", "s") and (view.format[-1] in "efd") != (kind == "f"):
        raise mismatch
    return view.tobytes()


def _overlapping(buffers: dict[int, memoryview]) -> list[dict[int, int]]:
    """Buffers that share memory on the host share it on the device: index to offset, by group."""
    starts = {i: address_of(v) for i, v in buffers.items() if v.nbytes and not v.readonly}
    groups = [{index: 0} for index in buffers if index not in starts]
    first = end = 0
    for index in sorted(starts, key=starts.__getitem__):
        if starts[index] >= end:
            groups.append({})
            first = starts[index]
        groups[-1][index] = starts[index] - first
        end = max(end, starts[index] + buffers[index].nbytes)
    return groups
