"""Integers and addresses as sums, so that the difference of two can be told."""

import math
from typing import NamedTuple

from ptxtool.ir.function import Function
from ptxtool.ir.instructions import Instruction
from ptxtool.ir.layout import Layout
from ptxtool.ir.pointers import base_of
from ptxtool.ir.types import Type
from ptxtool.ir.values import Operand

# How the bits of a value are read. An operation without that flag may wrap, and is not looked into.
SIGNED, UNSIGNED, MODULAR = "nsw", "nuw", ""
_MOST_TERMS, _DEEPEST = 12, 24


class Unknown(NamedTuple):
    type: Type  # empty for a quotient, which no value need hold
    value: str
    reading: str


Product = tuple[Unknown, ...]  # the empty one is 1
Sum = dict[Product, int]  # each with its factor


def combined(first: Sum, second: Sum, factor: int = 1) -> Sum:
    total = first | {each: first.get(each, 0) + factor * count for each, count in second.items()}
    return {product: count for product, count in total.items() if count}


class Sums:
    def __init__(self, layout: Layout, function: Function, bits: int) -> None:
        """The sums are right in so many of their lowest bits."""
        self._layout, self._function, self._bits = layout, function, bits
        self._known: dict[tuple[str, str], Sum] = {}

    def of_offset(self, pointer: str) -> Sum:
        """From its base, in bytes."""
        total: Sum = {}
        for step in base_of(pointer, self._function)[1]:
            offset, scaled = self._layout.steps(step.operands)
            total = combined(total, {(): offset})
            for index, size in scaled:
                total = combined(total, self._extended(index, SIGNED, MODULAR, 0), size)
        return total

    def _extended(self, value: Operand, reading: str, outer: str, depth: int) -> Sum:
        is_wide_enough = outer == MODULAR and value.type.bits >= self._bits
        return self._of(value, MODULAR if is_wide_enough else reading, depth)

    def _of(self, value: Operand, reading: str, depth: int) -> Sum:
        if (number := value.number) is not None and value.type != "i1":
            return {(): number % (1 << value.type.bits) if reading == UNSIGNED else number}
        if (value.value, reading) not in self._known or not value.is_local:
            made, found = self._function.definition(value.value), None
            if isinstance(made, Instruction) and depth < _DEEPEST:
                found = self._of_result(made, reading, depth + 1)
            if found is None or len(found) > _MOST_TERMS:
                found = {(Unknown(value.type, value.value, reading),): 1}
            self._known[value.value, reading] = found
        return self._known[value.value, reading]

    def _of_result(self, made: Instruction, reading: str, depth: int) -> Sum | None:
        opcode, flags, operands = made.opcode, made.flags, made.operands
        if opcode == "zext" or (opcode == "sext" and reading != UNSIGNED):
            is_signed = opcode == "sext" or "nneg" in flags
            return self._extended(operands[0], SIGNED if is_signed else UNSIGNED, reading, depth)
        is_plain = reading == MODULAR or reading in flags
        if (opcode in ("add", "sub", "mul") and is_plain) or "disjoint" in flags:
            left, right = (self._of(each, reading, depth) for each in operands)
            if opcode == "mul":
                return _product(left, right)
            return combined(left, right, -1 if opcode == "sub" else 1)
        places = operands[1].number if opcode in ("shl", "lshr", "ashr") else None
        if not places or not 0 < places < made.type.bits:
            return None
        if opcode == "shl" and is_plain:
            return combined({}, self._of(operands[0], reading, depth), 1 << places)
        if opcode == "shl" or (opcode, reading) == ("ashr", UNSIGNED):
            return None
        dividend = self._of(operands[0], SIGNED if opcode == "ashr" else UNSIGNED, depth)
        return _quotient(dividend, 1 << places)


def _product(left: Sum, right: Sum) -> Sum:
    total: Sum = {}
    for product, count in left.items():
        total = combined(total, {tuple(sorted(product + p)): n for p, n in right.items()}, count)
    return total


def _quotient(dividend: Sum, divisor: int) -> Sum:
    """Rounded down. `(x + 64) / 32` is `x / 32 + 2`, and `(16 * x + 3) / 32` is `16 * x / 32`."""
    whole, rest = divmod(dividend.get((), 0), divisor)
    terms = sorted(each for each in dividend.items() if each[0])
    rest -= rest % math.gcd(divisor, *(count for _, count in terms))
    return combined({(Unknown(Type(), repr((terms, rest, divisor)), ""),): 1}, {(): whole})
