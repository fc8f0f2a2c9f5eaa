"""Sizes and offsets of IR types under the NVPTX data layout."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ptxtool.ir.syntax import NAME, split

FLOAT_BITS = {
    **{"half": 16, "bfloat": 16, "float": 32, "double": 64},
    **{"x86_fp80": 80, "fp128": 128, "ppc_fp128": 128},
}
_SEQUENCE = re.compile(r"[\[<](\d+) x (.*)[\]>]")
_WIDEST_INTEGER_ALIGNMENT = 32


class Extent(NamedTuple):
    size: int
    alignment: int


def sequence_of(type_text: str) -> tuple[int, str] | None:
    """The length and element type of an array or vector."""
    match = _SEQUENCE.fullmatch(type_text)
    return (int(match[1]), match[2]) if match else None


def is_vector(type_text: str) -> bool:
    return type_text[0] == "<" and type_text[1] != "{"


def scalar_bits(type_text: str) -> int:
    """0 for a type that is not an integer, float or pointer."""
    if type_text.startswith("ptr"):
        return 32 if type_text == "ptr addrspace(6)" else 64
    if re.fullmatch(r"i\d+", type_text):
        return int(type_text[1:])
    return FLOAT_BITS.get(type_text, 0)


def power_of_two_from(number: int) -> int:
    return 1 << max(number - 1, 0).bit_length()


def _round_up(number: int, step: int) -> int:
    return number + -number % step


class Layout:
    def __init__(self, named_types: Mapping[str, str]) -> None:
        self._named = named_types
        self._extents: dict[str, Extent] = {}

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
            self._extents[type_text] = self._measure(self._named.get(type_text, type_text))
        return self._extents[type_text]

    def _measure(self, type_text: str) -> Extent:
        if bits := scalar_bits(type_text):
            alignment = min(power_of_two_from(-(-bits // 8)), _WIDEST_INTEGER_ALIGNMENT)
            return Extent(_round_up(-(-bits // 8), alignment), alignment)
        if sequence := sequence_of(type_text):
            count, element = sequence
            if is_vector(type_text):
                size = power_of_two_from(-(-count * scalar_bits(element) // 8))
                return Extent(size, size)
            return Extent(count * self.size(element), self.extent(element).alignment)
        fields = self.fields(type_text)
        alignments = [self.extent(field).alignment for _, field in fields]
        alignment = 1 if type_text[0] == "<" else max(alignments, default=1)
        end = fields[-1][0] + self.size(fields[-1][1]) if fields else 0
        return Extent(_round_up(end, alignment), alignment)

    def fields(self, type_text: str) -> list[tuple[int, str]]:
        """The offset and type of each field of a struct."""
        body = self._named.get(type_text, type_text)
        packed, fields, offset = body.startswith("<{"), [], 0
        for field in split(body[1 + packed : -1 - packed]) if "{" in body[:2] else ():
            size, alignment = self.extent(field)
            offset = offset if packed else _round_up(offset, alignment)
            fields.append((offset, field))
            offset += size
        return fields

    def offset(self, type_text: str, indices: list[int]) -> int:
        """What a getelementptr with constant indices adds."""
        total = indices[0] * self.size(type_text) if indices else 0
        for index in indices[1:]:
            if sequence := sequence_of(type_text):
                step, type_text = index * self.size(sequence[1]), sequence[1]
            else:
                step, type_text = self.fields(type_text)[index]
            total += step
        return total
