"""What the symbol table at the end of a bitcode file tells, without starting LLVM."""

import struct
from typing import NamedTuple

MAGICS = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
_STRING_TABLE, _SYMBOL_TABLE = 23, 25
_BLOCK = struct.Struct("<II")  # the block's number above two bits, and its length in words
_ORIGIN = struct.Struct("<44x4I")  # offset and size of the triple, and of the source's name


class Origin(NamedTuple):
    triple: str = ""
    source: str = ""


def origin(data: bytes) -> Origin:
    """Empty if the file has no such table. clang always writes one."""
    blobs, at = {}, len(MAGICS[0])
    try:
        while data.startswith(MAGICS[0]) and at + _BLOCK.size < len(data):
            word, length = _BLOCK.unpack_from(data, at)
            at += _BLOCK.size
            blobs[word >> 2 & 0xFF] = _blob(memoryview(data)[at : at + 4 * length])
            at += 4 * length
        triple_at, triple_size, source_at, source_size = _ORIGIN.unpack_from(blobs[_SYMBOL_TABLE])
        strings = blobs[_STRING_TABLE]
    except (KeyError, struct.error):
        return Origin()
    return Origin(
        str(strings[triple_at : triple_at + triple_size], "utf-8", "replace"),
        str(strings[source_at : source_at + source_size], "utf-8", "replace"),
    )


def _blob(block: memoryview) -> memoryview:
    """24 bits describe the record. Then come the length, in groups of six bits, and padding."""
    bits, used = int.from_bytes(block[:12], "little"), 24
    while bits >> used & 0x20:
        used += 6
    return block[(used + 6 + 31) // 32 * 4 :]
