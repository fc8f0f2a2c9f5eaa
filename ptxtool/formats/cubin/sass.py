"""The little that has to be read from machine code: stack stores, moves of its top, and calls.

Instructions are 8 bytes long before sm_70 and 16 since. R1 is the stack pointer.
"""

import math
import re
import struct
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

_WIDTHS = (1, 1, 2, 2, 4, 8, 16, 16)
_OLD_CALL, _CALL = 0xE260, 0x944
_R1_FROM_R1 = re.compile(b"\1(?=\1)")  # the destination and the first source


class _Opcodes(NamedTuple):
    local_stores: tuple[int, ...]
    local_loads: tuple[int, ...]
    constant_adds: Container[int]
    register_adds: Container[int]


_OLD = _Opcodes((0xEF50,), (0xEF40,), range(0x1C00, 0x1C10), (0x5C10,))
# The adds are forms of IADD3, IADD, VIADD and IMAD.
_NEW = _Opcodes(
    (0x387, 0x987), (0x983,), (0x810, 0x835, 0x836), (0x210, 0xC10, 0x235, 0xC35, 0xC36, 0x824)
)


class _Instruction(NamedTuple):
    opcode: int
    constant: int
    width: int


class MachineCode:
    """One function's instructions."""

    def __init__(self, text: bytes, architecture: int) -> None:
        self._text, self._architecture, self._is_old = text, architecture, architecture < 70
        self._opcodes = _OLD if self._is_old else _NEW

    def bytes_stored(self, offset: int) -> int:
        """By the instruction at `offset`, to local memory; 0 for any other instruction."""
        instruction = self._decode(offset)
        return instruction.width if instruction.opcode in self._opcodes.local_stores else 0

    def has_local_accesses(self, count: int) -> bool:
        if len(self._text) < count * 8:
            return False
        accesses = self._opcodes.local_stores + self._opcodes.local_loads
        return sum(self._decode(at).opcode in accesses for at in self._offsets()) >= count

    @cached_property
    def allocations(self) -> dict[int, float]:
        """Each move down of the stack pointer, by its offset; infinite if a register gives it."""
        moves: dict[int, float] = {}
        start, length = (0, 8) if self._is_old else (2, 16)
        for found in _R1_FROM_R1.finditer(self._text):
            at = found.start() - start
            if at % length or (self._is_old and at % 32 == 0):
                continue
            instruction = self._decode(at)
            if instruction.opcode in self._opcodes.register_adds:
                moves[at] = math.inf
            if instruction.opcode in self._opcodes.constant_adds and instruction.constant >> 31:
                moves[at] = (1 << 32) - instruction.constant
        return moves

    def calls(self) -> Iterator[tuple[int, int]]:
        """The offset of each call within this code, and that of its target."""
        length = 8 if self._is_old else 16
        for at in self._offsets():
            word = int.from_bytes(self._text[at : at + length], "little")
            if self._is_old and word >> 48 == _OLD_CALL:
                yield at, at + length + _signed(word >> 20, 24)
            elif not self._is_old and word & 0xFFF == _CALL:
                words = _signed(word >> 34, 48)
                words = words << 8 | word >> 16 & 0xFF if self._architecture >= 90 else words
                yield at, at + length + 4 * words

    def _offsets(self) -> Iterable[int]:
        if self._is_old:  # every fourth word schedules the next three
            return (at for at in range(0, len(self._text), 8) if at % 32)
        return range(0, len(self._text), 16)

    def _decode(self, offset: int) -> _Instruction:
        if self._is_old:
            (word,) = struct.unpack_from("<Q", self._text, offset)
            return _Instruction(word >> 48 & ~7, word >> 20 & 0xFFFFFFFF, _WIDTHS[word >> 48 & 7])
        low, constant, modifiers = struct.unpack_from("<H2xIxB", self._text, offset)
        return _Instruction(low & 0xFFF, constant, _WIDTHS[modifiers >> 1 & 7])


def _signed(word: int, bits: int) -> int:
    return (word + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)
