"""Take an access's address from an earlier one that is a constant or one stride away.

That saves working it out and a register, and shows the back end which accesses it can merge.
"""

from collections import defaultdict

from ptxtool.ir.function import Function, Writer
from ptxtool.ir.instructions import Instruction
from ptxtool.ir.layout import Layout
from ptxtool.ir.module import IrModule
from ptxtool.ir.pointers import base_of, spaces_of
from ptxtool.ir.sums import SIGNED, Sum, Sums, combined
from ptxtool.ir.types import CONSTANT, LOCAL, SHARED
from ptxtool.ir.values import Operand

# Two valid addresses in one of these are too close for 32 bits to have wrapped between them.
_SMALL_SPACES = {SHARED, CONSTANT, LOCAL}
_NEAR = 1 << 23  # as far as an instruction's own offset goes
_REMEMBERED = 4  # accesses, for strides


def share_addresses(module: IrModule) -> None:
    for function in module.functions():
        if " = getelementptr " in function.text:
            function.rewrite(_Accesses(module.layout, function).rebased, "load", "store")


class _Accesses:
    """Those of one block, where each earlier one has surely been made."""

    def __init__(self, layout: Layout, function: Function) -> None:
        self._function = function
        self._sums = {bits: Sums(layout, function, bits) for bits in (32, 64)}
        self._bits: dict[str, int] = {}  # that count, in the offsets from each pointer
        self._block_end = 0
        self._first: dict[object, tuple[Operand, Sum]] = {}
        self._latest: dict[str, list[tuple[Operand, Sum]]] = defaultdict(list)

    def rebased(self, access: Instruction, out: Writer) -> Instruction | None:
        if access.position > self._block_end:
            self._block_end = self._function.end_of_block(access)
            self._first.clear()
            self._latest.clear()
        pointer = access.operands[1]
        base = base_of(pointer.value, self._function)[0]
        if base not in self._bits:
            spaces = spaces_of(Operand(pointer.type, base), self._function)
            self._bits[base] = 32 if spaces <= _SMALL_SPACES else 64
        bits = self._bits[base]
        offset = self._sums[bits].of_offset(pointer.value)
        key = base, frozenset(each for each in offset.items() if each[0])
        if not key[1]:
            return None
        if key in self._first:
            near = _from(*self._first[key], offset, bits, out)
        else:
            latest = self._latest[base][::-1][:_REMEMBERED]
            near = next(filter(None, (_from(*each, offset, bits, out) for each in latest)), None)
            self._first[key] = near or pointer, offset
            self._latest[base].append(self._first[key])
        return near and access._replace(operands=(access.operands[0], near))


def _from(earlier: Operand, its_offset: Sum, offset: Sum, bits: int, out: Writer) -> Operand | None:
    distance = combined(offset, its_offset, -1)
    constant, address = distance.pop((), 0), earlier.value
    if len(distance) > 1 or abs(constant) >= _NEAR:
        return None
    for ((own, stride, reading), *others), factor in distance.items():
        # To take a whole term away would hide how well the rest is aligned.
        if others or not own or abs(factor) >= _NEAR or distance.keys() - offset.keys():
            return None
        if own.bits != bits:
            cast = "trunc" if own.bits > bits else "sext" if reading == SIGNED else "zext"
            stride = out.value(f"{cast} {own} {stride} to i{bits}")
        step = out.value(f"mul i{bits} {stride}, {factor}")
        address = out.value(f"getelementptr i8, {earlier}, i{bits} {step}")
    if constant:
        address = out.value(f"getelementptr i8, {earlier.type} {address}, i64 {constant}")
    return Operand(earlier.type, address)
