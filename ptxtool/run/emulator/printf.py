"""Formats as the driver's vprintf does: it reads the arguments, and the host's C library prints."""

import ctypes
import re
import struct
from typing import Any

from ptxtool.run.emulator.abi import padded
from ptxtool.run.emulator.memory import Addresses

_CONVERSION = re.compile(rb"%([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?([hljztLq]*)(.?)", re.DOTALL)
_LENGTHS = (b"", b"h", b"l", b"ll")
_MAX_ARGUMENTS = 32
_MAX_WIDTH = 1 << 24
_snprintf = ctypes.CDLL(None).snprintf
_snprintf.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_char_p]


def render(memory: Addresses, format: int, arguments: int) -> tuple[bytes, int]:
    """The text, and the number of arguments read."""
    count = 0

    def take(code: str) -> Any:
        nonlocal arguments, count
        size = struct.calcsize(code)
        arguments = padded(arguments, size) + size
        count += 1
        if count > _MAX_ARGUMENTS:
            raise ValueError(f"the driver's printf takes at most {_MAX_ARGUMENTS} arguments")
        return struct.unpack(code, memory.view(arguments - size, size))[0]

    def convert(match: re.Match[bytes]) -> bytes:
        flags, width_text, precision_text, length, kind = match.groups()
        if kind == b"%":
            return kind
        refusal = ValueError(f"the driver's printf has no '{match[0].decode(errors='replace')}'")
        if length not in _LENGTHS or precision_text == b"*":
            raise refusal
        width = take("i") if width_text == b"*" else int(width_text or 0)
        precision = -1 if precision_text is None else int(precision_text or 0)
        if abs(width) > _MAX_WIDTH or (precision > _MAX_WIDTH and kind != b"s"):
            raise ValueError(f"printf was asked for a field wider than {_MAX_WIDTH} characters")
        value: object
        if kind == b"s" and not length:
            address = take("Q")
            limit = () if precision < 0 else (precision,)
            value = memory.string(address, *limit) if address else b"(null)"
            if not width and address:
                return bytes(value)
        elif kind and kind in b"diouxX" and length[:1] not in b"h":
            value, length = ctypes.c_int64(take("q")), b"ll"
        elif kind and kind in b"diouxXc":
            value = ctypes.c_int(take("i"))
        elif kind and kind in b"aAeEfgG":
            value, length = ctypes.c_double(take("d")), b""
        elif kind == b"p":
            value = ctypes.c_void_p(take("Q"))
        else:
            raise refusal
        return _host_format(b"%" + flags + b"*.*" + length + kind, width, precision, value)

    return _CONVERSION.sub(convert, memory.string(format)), count


def _host_format(conversion: bytes, *values: object) -> bytes:
    size = max(0, _snprintf(None, 0, conversion, *values))
    text = ctypes.create_string_buffer(size + 1)
    _snprintf(text, size + 1, conversion, *values)
    return text.raw[:size]
