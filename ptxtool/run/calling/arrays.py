"""Arrays on the host, and whether a pointer of some C++ type may point to one."""

import ctypes
import mmap
import re
from typing import Any, NamedTuple

_RAW = (bytes, bytearray, mmap.mmap)
_KINDS = {**dict.fromkeys("?bBhHiIlLqQnNP", "int"), **dict.fromkeys("efdg", "float")}
_QUALIFIER = re.compile(r"\b(const|volatile)\b")
_INTEGER_BITS = {"bool": 8, "char": 8, "short": 16, "int": 32, "long": 64, "longlong": 64}


class HostArray(NamedTuple):
    view: memoryview
    element: str  # such as float32, and int8 for either sign; empty for plain bytes or structures


def host_array(value: Any) -> HostArray | None:
    try:
        view = memoryview(value)
    except (TypeError, ValueError):  # NumPy has types that only DLPack can describe
        if not hasattr(value, "__dlpack__"):
            return None
        from ptxtool.run.calling import dlpack

        return HostArray(*dlpack.borrow(value))
    if view.format == "O":
        raise TypeError("the buffer holds Python objects; give it a numeric type")
    if view.itemsize > 1 and view.format[0] in ">!":
        raise TypeError("the buffer is big-endian, and a GPU is not; pass a copy")
    kind = _KINDS.get(view.format[-1]) if not isinstance(view.obj, _RAW) else None
    bits = 8 * view.itemsize // (2 if "Z" in view.format else 1)  # a complex number is two
    return HostArray(view, f"{kind}{bits}" if kind else "")


def contiguous(array: HostArray) -> memoryview:
    if not array.view.c_contiguous:
        raise TypeError("the buffer is not contiguous in row-major order; pass a copy")
    return array.view


def address_of(view: memoryview) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(view))


def check_element(element: str, pointer_type: str) -> None:
    allowed = _elements_for(pointer_type)
    if element and allowed and element not in allowed:
        raise TypeError(
            f"expected {allowed[0]} elements for {pointer_type}, got {element};"
            " convert the array, or to reinterpret it pass a view of that type"
        )


def _elements_for(pointer_type: str) -> list[str]:
    """Empty where anything goes."""
    pointee, star, _ = _QUALIFIER.sub("", pointer_type).partition("*")
    words = pointee.split()
    if not star or words == ["char"]:
        return []
    if pointer_type.count("*") > 1:
        return ["int64"]
    name = "".join(w for w in words if w not in ("signed", "unsigned", "int")) or "int"
    name = re.sub(r"^(?:cuda::)?std::(?:__\w+::)?complex<(\w+)>$", r"\1", name)
    name = re.sub(r"[1-4](_\d+a)?$", "", name)  # float4 is four of them
    if bits := _INTEGER_BITS.get(name) or _INTEGER_BITS.get(name.removeprefix("u")):
        return [f"int{bits}"]
    return {
        "float": ["float32"],
        "double": ["float64"],
        # Their bits often travel as integers.
        "__half": ["float16", "int16"],
        "_Float16": ["float16", "int16"],
        "__nv_bfloat16": ["bfloat16", "int16"],
    }.get(name, [])
