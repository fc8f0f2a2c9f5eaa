"""Reads a printf format, so that its arguments can be fetched, and the host's C library prints."""

import ctypes
import re
import struct
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

MAX_WIDTH = 1 << 24

_CONVERSION = re.compile(rb"%([-+ #0']*)(\*|\d*)(?:\.(\*|\d*))?([hljztLq]*)(.?)", re.DOTALL)
_C_TYPES = {"i": ctypes.c_int, "q": ctypes.c_int64, "d": ctypes.c_double, "Q": ctypes.c_void_p}
_snprintf = ctypes.CDLL(None).snprintf
_snprintf.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_char_p]


class Conversion(NamedTuple):
    text: bytes
    flags: bytes
    width: bytes
    precision: bytes | None
    length: bytes
    kind: bytes

    @property
    def code(self) -> str:
        """Its value's, for `struct`; empty if it takes none."""
        if not self.kind or self.kind not in b"diouxXbBcaAeEfFgGpsn":
            return ""
        if self.kind in b"diouxXbBc":
            return "i" if self.length[:1] in b"h" or self.kind == b"c" else "q"
        return "Q" if self.kind in b"psn" else "d"


def conversions(format: bytes) -> Iterator[Conversion]:
    return (Conversion(each[0], *each.groups()) for each in _CONVERSION.finditer(format))


def render(
    format: bytes,
    take: Callable[[str], Any],
    string: Callable[[int, int], bytes | None],
    null: bytes = b"",
) -> bytes:
    """`take` gives the next argument, by its code. `string` gets a string's argument and its
    precision or -1, and gives None for a null pointer. `null` replaces the host's word for `%p`."""

    def convert(match: re.Match[bytes]) -> bytes:
        own = Conversion(match[0], *match.groups())
        if not own.code:
            return b"%" if own.kind == b"%" else own.text
        width = take("i") if own.width == b"*" else int(own.width or 0)
        precision = -1
        if own.precision is not None:
            precision = take("i") if own.precision == b"*" else int(own.precision or 0)
        if abs(width) > MAX_WIDTH or (precision > MAX_WIDTH and own.kind != b"s"):
            raise ValueError(f"printf was asked for a field wider than {MAX_WIDTH} characters")
        value = take(own.code)
        if own.kind == b"n":
            return b""
        if own.kind == b"p" and null and not value:
            return _printed(own.flags, b"s", width, -1, null)
        if own.kind == b"s":
            text = string(value, precision)
            return _printed(own.flags, b"s", width, precision, b"(null)" if text is None else text)
        length = {"q": b"ll", "i": own.length * (own.kind != b"c")}.get(own.code, b"")
        return _printed(own.flags, length + own.kind, width, precision, _C_TYPES[own.code](value))

    return _CONVERSION.sub(convert, format)


def in_a_buffer(read: Callable[[int, int], bytes | memoryview]) -> Callable[[str], Any]:
    """Takes arguments as a va_list has them, each at its own alignment. `read` gets an offset and
    a size."""
    end = 0

    def take(code: str) -> Any:
        nonlocal end
        size = struct.calcsize(code)
        end += -end % size + size
        return struct.unpack(code, read(end - size, size))[0]

    return take


def _printed(flags: bytes, kind: bytes, *values: object) -> bytes:
    conversion = b"%" + flags + b"*.*" + kind
    size = max(0, _snprintf(None, 0, conversion, *values))
    text = ctypes.create_string_buffer(size + 1)
    _snprintf(text, size + 1, conversion, *values)
    return text.raw[:size]
