"""Renumber the lines in a cubin's DWARF line tables, with no change to their size."""

import struct
from collections.abc import Callable

from ptxtool.formats.elf import Elf

_TABLES = (".debug_line", ".nv.merc.debug_line")  # newer GPUs have a second copy of the code
_HEADER = struct.Struct("<IHI")  # the table's size, its version, and the size of the header's rest
_STEPS = struct.Struct("<2xbBB")  # the least advance of a line, their range, and the first opcode
_EXTENDED, _ADVANCE_LINE, _FIXED_ADVANCE_PC = 0, 3, 9
_END_SEQUENCE = 1


def renumbered(cubin: bytes, new_line: Callable[[int], int]) -> bytes:
    """Only a line that is reached by DW_LNS_advance_line may change, and its new distance has to
    fit in the bytes of the old one."""
    data = bytearray(cubin)
    for section in filter(None, map(Elf(cubin).sections.get, _TABLES)):
        at = section.extent.start
        while at < section.extent.stop:
            at = _renumber_table(data, at, new_line)
    return bytes(data)


def _renumber_table(data: bytearray, start: int, new_line: Callable[[int], int]) -> int:
    size, version, header_size = _HEADER.unpack_from(data, start)
    at = start + _HEADER.size + (version >= 4)
    least, spread, first_special = _STEPS.unpack_from(data, at)
    operands = data[at + _STEPS.size - 1 : at + _STEPS.size + first_special]
    at, end = start + _HEADER.size + header_size, start + 4 + int(size)
    line = written = 1
    while at < end:
        opcode, at = data[at], at + 1
        if opcode >= first_special:
            step = least + (opcode - first_special) % spread
            line, written = line + step, written + step
        elif opcode == _ADVANCE_LINE:
            step, after = _number(data, at, signed=True)
            line += step
            _overwrite(data, at, after, new_line(line) - written)
            at, written = after, new_line(line)
        elif opcode == _EXTENDED:
            length, at = _number(data, at)
            if data[at] == _END_SEQUENCE:
                line = written = 1
            at += length
        elif opcode == _FIXED_ADVANCE_PC:
            at += 2
        else:
            for _ in range(operands[opcode]):
                at = _number(data, at)[1]
    return end


def _number(data: bytearray, at: int, *, signed: bool = False) -> tuple[int, int]:
    """A LEB128, and where it ends."""
    value = shift = 0
    while True:
        byte, at = data[at], at + 1
        value, shift = value | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            return value - (1 << shift if signed and byte & 0x40 else 0), at


def _overwrite(data: bytearray, start: int, end: int, value: int) -> None:
    """LEB128 may be padded."""
    for at in range(start, end - 1):
        data[at], value = value & 0x7F | 0x80, value >> 7
    assert -64 <= value < 64, "a line's new distance does not fit"
    data[end - 1] = value & 0x7F
