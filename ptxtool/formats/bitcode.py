"""What the symbol table at the end of a bitcode file tells, without starting LLVM."""

import struct
from typing import NamedTuple

MAGICS = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
_STRING_TABLE, _SYMBOL_TABLE = 23, 25
_BLOCK = struct.Struct("<II")  # the block's number above two bits, and its length in words
_ORIGIN = struct.Struct("<44x4I")  # offset and size of the triple, and of the source's name
_SYMBOLS = struct.Struct("<28x2I")  # their offset and number
_SYMBOL = struct.Struct("<2I12xI")  # offset and size of the name, and flags
_UNDEFINED, _WEAK = 1 << 3, 1 << 4


class Origin(NamedTuple):
    triple: str = ""
    source: str = ""


def origin(data: bytes) -> Origin:
    """Empty if the file has no such table. clang always writes one."""
    table, strings = _tables(data)
    if len(table) < _ORIGIN.size:
        return Origin()
    triple_at, triple_size, source_at, source_size = _ORIGIN.unpack_from(table)
    return Origin(_text(strings, triple_at, triple_size), _text(strings, source_at, source_size))


def undefined_names(data: bytes) -> list[str]:
    """Those that are not weak, if the file has such a table."""
    table, strings = _tables(data)
    start, count = _SYMBOLS.unpack_from(table) if len(table) >= _SYMBOLS.size else (0, 0)
    rows = table[start : start + count * _SYMBOL.size]
    symbols = _SYMBOL.iter_unpack(rows[: len(rows) - len(rows) % _SYMBOL.size])
    wanted = (each for each in symbols if each[2] & (_UNDEFINED | _WEAK) == _UNDEFINED)
    return [_text(strings, at, size) for at, size, _ in wanted]


def _tables(data: bytes) -> tuple[memoryview, memoryview]:
    """Of the symbols, and of their names."""
    blobs, at, none = {}, len(MAGICS[0]), memoryview(b"")
    while data.startswith(MAGICS[0]) and at + _BLOCK.size < len(data):
        word, length = _BLOCK.unpack_from(data, at)
        at += _BLOCK.size
        blobs[word >> 2 & 0xFF] = _blob(memoryview(data)[at : at + 4 * length])
        at += 4 * length
    return blobs.get(_SYMBOL_TABLE, none), blobs.get(_STRING_TABLE, none)


def _text(strings: memoryview, at: int, size: int) -> str:
    return str(strings[at : at + size], "utf-8", "replace")


def _blob(block: memoryview) -> memoryview:
    """24 bits describe the record. Then come the length, in groups of six bits, and padding."""
    bits, used = int.from_bytes(block[:12], "little"), 24
    while bits >> used & 0x20:
        used += 6
    return block[(used + 6 + 31) // 32 * 4 :]
