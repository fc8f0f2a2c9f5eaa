"""A lane's buffer of registers, and the tables that tell matrices.c what is in it."""

import ctypes
import re
from array import array
from collections.abc import Iterable
from typing import Any

from ptxtool.emulator import host
from ptxtool.emulator.abi import FRAGMENT_BYTES, FULL_WARP, Collective, State
from ptxtool.emulator.instructions.tensor import layouts
from ptxtool.emulator.instructions.tensor.layouts import Layout
from ptxtool.emulator.translate.operation import Operation
from ptxtool.emulator.translate.values import U32, U64, Type

WMMA_SHAPES = "m16n16k16 m8n32k16 m32n8k16 m16n16k8 m8n8k4 m8n8k32 m8n8k128"
Shape = tuple[int, int, int]

_KEPT: dict[bytes, bytearray] = {}  # for good, since code has their addresses; there are few


def kept(table: Any) -> int:
    data = bytes(table)
    return host.address_of(_KEPT.setdefault(data, bytearray(data)))


def indices(layout: Layout, width: int) -> int:
    return kept(array("H", [row * width + column for lane in layout for row, column in lane]))


def shape_of(op: Operation) -> Shape:
    if not (found := re.search(r"\.m(\d+)n(\d+)k(\d+)", op.opcode)):
        raise op.refusal()
    return int(found[1]), int(found[2]), int(found[3])


def wmma_layout(matrix: str, shape: Shape, type: Type) -> Layout:
    """The ISA leaves it open. This one is made of mma's tiles."""
    m, n, k = shape
    if matrix in "cd":
        return layouts.accumulator(m, n)
    layout = layouts.left(m, k, type.bits) if matrix == "a" else layouts.right(k, n, type.bits)
    return layouts.repeated(layout, 16) if type.name == "f16" else layout


def part(op: Operation, number: int) -> str:
    return op.frame.offset(op.frame.buffer("matrices", 5 * FRAGMENT_BYTES), number * FRAGMENT_BYTES)


def _registers(op: Operation, index: int, size: int, type: Type) -> Iterable[tuple[int, str, Type]]:
    word = U64 if type.bits == 64 else U32
    names = op.elements(index, 8 * size // word.bits)
    return ((at * word.bits // 8, name, word) for at, name in enumerate(names))


def put(op: Operation, index: int, size: int, type: Type, buffer: str) -> None:
    for offset, name, word in _registers(op, index, size, type):
        op.code.emit(f"store {op.read(name, word)}, ptr {op.frame.offset(buffer, offset)}")


def take(op: Operation, index: int, size: int, type: Type, buffer: str) -> None:
    for offset, name, word in _registers(op, index, size, type):
        op.write(
            name, op.code.value(word, f"load {word.ir}, ptr {op.frame.offset(buffer, offset)}")
        )


def meet(op: Operation, kind: Collective, table: ctypes.Structure) -> None:
    buffer = op.code.value(U64, f"ptrtoint ptr {part(op, 0)} to i64")
    is_whole = op.wait(FULL_WARP << 32 | kind << 8 | State.WARP, buffer, buffer.like(kept(table)))
    op.require(is_whole.ne(0), "all 32 threads of a warp have to execute this instruction together")
