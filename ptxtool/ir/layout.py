"""Sizes and offsets of IR types under the NVPTX data layout."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ptxtool.ir.syntax import NAME
from ptxtool.ir.types import Type
from ptxtool.ir.values import Operand

_WIDEST_INTEGER_ALIGNMENT = 32


class Extent(NamedTuple):
    size: int
    alignment: int


def power_of_two_from(number: int) -> int:
    return 1 << max(number - 1, 0).bit_length()


def round_up(number: int, step: int) -> int:
    return number + -number % step


class Layout:
    def __init__(self, named_types: Mapping[str, str], given: Mapping[str, Extent] = {}) -> None:
        """`given` are the scalars and vectors of another data layout."""
        self._named, self._extents = named_types, dict(given)

    def literal(self, text: str) -> str:
        """Types with the named ones spelt out, so that they mean the same in any module."""

        def spell_out(match: re.Match[str]) -> str:
            body = self._named.get(match[0])
            return match[0] if body is None else "{}" if body == "opaque" else self.literal(body)

        return re.sub(rf"%{NAME}", spell_out, text) if "%" in text else text

    def size(self, type_text: str) -> int:
        return self.extent(type_text).size

    def extent(self, type_text: str) -> Extent:
        if type_text not in self._extents:
            self._extents[type_text] = self._measure(self._body(type_text))
        return self._extents[type_text]

    def _body(self, type_text: str) -> Type:
        return Type(self._named.get(type_text, type_text))

    def _measure(self, own: Type) -> Extent:
        if own.bits:
            alignment = min(power_of_two_from(-(-own.bits // 8)), _WIDEST_INTEGER_ALIGNMENT)
            return Extent(round_up(-(-own.bits // 8), alignment), alignment)
        if own.is_vector:
            size = power_of_two_from(-(-own.length * own.element.bits // 8))
            return Extent(size, size)
        if own.is_array:
            return Extent(own.length * self.size(own.element), self.extent(own.element).alignment)
        fields = self.fields(own)
        alignments = [self.extent(field).alignment for _, field in fields]
        alignment = 1 if own.startswith("<") else max(alignments, default=1)
        end = fields[-1][0] + self.size(fields[-1][1]) if fields else 0
        return Extent(round_up(end, alignment), alignment)

    def fields(self, type_text: str) -> list[tuple[int, Type]]:
        """The offset and type of each field of a struct."""
        body = self._body(type_text)
        packed, fields, offset = body.startswith("<{"), [], 0
        for field in body.members:
            size, alignment = self.extent(field)
            offset = offset if packed else round_up(offset, alignment)
            fields.append((offset, field))
            offset += size
        return fields

    def leaves(self, own: Type) -> set[Type]:
        """The scalars and vectors that it is made of."""
        if own.is_array:
            return self.leaves(own.element)
        if own.is_struct:
            return {leaf for member in set(self._body(own).members) for leaf in self.leaves(member)}
        return {own}

    def parts(self, own: Type) -> set[Type]:
        """It, and all the types within it."""
        inner = [own.element] if own.is_array else self._body(own).members
        return {own}.union(*map(self.parts, set(inner)))

    @staticmethod
    def solid(size: int, alignment: int) -> Type:
        """A type of this size and alignment, with no padding."""
        step = min(alignment, 8)
        words = f"[{size // step} x i{8 * step}]"
        return Type(words if step == alignment else f"{{ [0 x <{alignment} x i8>], {words} }}")

    def offset(self, own: Type, indices: list[int]) -> int:
        """What a getelementptr with constant indices adds."""
        numbers = (Operand(Type("i64"), str(each)) for each in indices)
        return self.steps([Operand(own), Operand(Type.pointer()), *numbers])[0]

    def steps(self, operands: Sequence[Operand]) -> tuple[int, list[tuple[Operand, int]]]:
        """What a getelementptr adds: a constant, and each other index times a size."""
        own, total, scaled = operands[0].type, 0, []
        for position, index in enumerate(operands[2:]):
            if position and own.is_struct:
                step, own = self.fields(own)[index.number or 0]
                total += step
                continue
            own = own.element if position else own
            if index.number is None:
                scaled.append((index, self.size(own)))
            else:
                total += index.number * self.size(own)
        return total, scaled
