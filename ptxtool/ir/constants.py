"""Evaluate a constant to the bytes and addresses that it puts in memory."""

import re
import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ptxtool.ir.layout import Layout
from ptxtool.ir.syntax import GLOBAL, NAME, split, string_bytes
from ptxtool.ir.types import GENERIC, GLOBAL_SPACE, Type, take_type
from ptxtool.ir.values import Operand

_EMPTY = ("zeroinitializer", "undef", "poison", "null", "false", "{}", "[]", "<{}>")
_PACKED = {
    "i16": "H",
    "i32": "I",
    "i64": "Q",
    "half": "H",
    "bfloat": "H",
    "float": "I",
    "double": "Q",
}
_ARITHMETIC = re.compile(r"(?<![-\w$.@%])(ptrtoint|ptrtoaddr|add|sub|xor|trunc|bitcast) ")
_LABEL_ADDRESS = re.compile(rf"blockaddress\(@({NAME}), (%{NAME})\)")
_ROUND_TRIP = re.compile(r"ptrtoint \(ptr inttoptr \(i64 (\d+) to ptr\) to i\d+\)")


class NotAnAddressError(Exception):
    """A constant does arithmetic on an address that no loader can repeat."""


class Address(NamedTuple):
    name: str
    space: int  # of the symbol
    offset: int
    seen_as: int  # the address space of the pointer that is stored

    def __str__(self) -> str:
        own, text = Type.pointer(self.space), f"@{self.name}"
        if self.seen_as != self.space:
            text = f"addrspacecast ({own} {text} to {Type.pointer(self.seen_as)})"
        if self.offset:
            text = f"getelementptr (i8, {Type.pointer(self.seen_as)} {text}, i64 {self.offset})"
        return text


def elements(value: str) -> list[Operand]:
    """Of an array or a struct that is written out."""
    return [*map(Operand.parse, split(value[1:-1]))] if value[:1] in ("[", "{") else []


def as_instruction(expression: str) -> str:
    """A constant expression, as the operation that has its value."""
    start, _, operands = expression.partition(" (")
    return f"{start} {operands[:-1]}"


def computes(value: str) -> bool:
    """Whether it does more with an address than add an offset and change its space."""
    return bool(_ARITHMETIC.search(value))


def space_behind(pointer: str) -> int:
    """The address space that a constant generic pointer leads to; GENERIC if it is no address."""
    cast = re.search(r"addrspace\((\d+)\)", pointer)
    return (int(cast[1]) if cast else GLOBAL_SPACE) if GLOBAL.search(pointer) else GENERIC


def with_label_numbers(text: str, number: Callable[[str, str], int]) -> str:
    """Any text of IR, with a number for the address of each function's label."""
    if "blockaddress(" not in text:
        return text
    text = _LABEL_ADDRESS.sub(lambda m: f"inttoptr (i64 {number(m[1], m[2])} to ptr)", text)
    return _ROUND_TRIP.sub(r"\1", text)


def contents(
    own: Type, value: str, layout: Layout, at: int = 0
) -> Iterator[tuple[int, bytes | Address]]:
    """Each piece that may not be zero, with its offset, in order."""
    if value in _EMPTY:
        return
    if value.startswith('c"'):
        yield at, string_bytes(value[1:])
    elif bits := own.bits:
        scalar = evaluate(own, value, layout)
        yield at, scalar if isinstance(scalar, Address) else _bytes(scalar, bits)
    else:
        yield from _aggregate(own, value, layout, at)


def _aggregate(
    own: Type, value: str, layout: Layout, at: int
) -> Iterator[tuple[int, bytes | Address]]:
    count, element = (0, Type()) if own.is_struct else (own.length, own.element)
    if own.is_array and element in _PACKED and (packed := _packed(element, value)):
        yield at, packed
        return
    if value.startswith("splat ("):
        items = [take_type(value[7:-1])] * count
    elif value[0] in "[{<":
        edge = 2 if value.startswith("<{") else 1
        items = [take_type(item) for item in split(value[edge:-edge])]
    else:
        raise NotAnAddressError
    bits = element.bits
    if own.is_vector and not element.is_pointer:  # elements are packed bit to bit
        numbers = [_number(evaluate(*item, layout)) % (1 << bits) for item in items]
        yield at, _bytes(sum(n << bits * i for i, n in enumerate(numbers)), bits * count)
        return
    step = layout.size(element) if element else 0
    offsets = [i * step for i in range(count)] or [field[0] for field in layout.fields(own)]
    for offset, item in zip(offsets, items, strict=True):
        yield from contents(*item, layout, at + offset)


def _packed(element: Type, array: str) -> bytes | None:
    """A quick way for an array of nothing but numbers."""
    if "(" in array or "undef" in array or "poison" in array:
        return None
    numbers = array[len(element) + 2 : -1].split(f", {element} ")
    if element.is_integer:
        return struct.pack(f"<{len(numbers)}{_PACKED[element].lower()}", *map(int, numbers))
    return struct.pack(
        f"<{len(numbers)}{_PACKED[element]}", *(_float_bits(element, n) for n in numbers)
    )


def _bytes(number: int, bits: int) -> bytes:
    return (number % (1 << bits)).to_bytes(-(-bits // 8), "little")


def _number(scalar: int | Address) -> int:
    if isinstance(scalar, Address):
        raise NotAnAddressError
    return scalar


def evaluate(own: Type, value: str, layout: Layout) -> int | Address:
    """A scalar constant: its bits, or a symbol's address and an offset."""
    if value in (*_EMPTY, "true"):
        return int(value == "true")
    if value.startswith("@"):
        return Address(value[1:], own.space, 0, own.space)
    if value.startswith("%"):
        raise NotAnAddressError
    if not value[0].isalpha():
        return int(value) if own.is_integer else _float_bits(own, value)
    expression = re.fullmatch(r"(\w+)(?: \w+(?:\(.*?\))?)*? \((.*)\)", value)
    if not expression:
        raise NotAnAddressError
    return _operation(expression[1], split(expression[2]), own, layout)


def aliasee(value: str, layout: Layout) -> Address:
    """LLVM prints it with a type only if it is a plain name."""
    cast_to = re.search(r" to (ptr[^)]*\)?)\)$", value)
    typed = (
        take_type(value)
        if value.startswith("ptr ")
        else (Type(cast_to[1] if cast_to else "ptr"), value)
    )
    address = evaluate(*typed, layout)
    if not isinstance(address, Address):
        raise NotAnAddressError
    return address


def _operation(name: str, operands: list[str], result: Type, layout: Layout) -> int | Address:
    if name == "getelementptr":
        base, *indices = (evaluate(*take_type(operand), layout) for operand in operands[1:])
        return _add(base, layout.offset(Type(operands[0]), list(map(_number, indices))))
    if name in ("add", "sub"):
        left, right = (evaluate(*take_type(operand), layout) for operand in operands)
        if name == "add":
            return _add(right, left) if isinstance(left, int) else _add(left, _number(right))
        return _add(left, -_number(right))
    if name in ("addrspacecast", "ptrtoint", "inttoptr", "bitcast", "trunc"):
        source = evaluate(*take_type(operands[0].rpartition(" to ")[0]), layout)
        if isinstance(source, int):
            return source
        if result.bits >= 64:
            cast = name == "addrspacecast"
            return source._replace(seen_as=result.space) if cast else source
    raise NotAnAddressError


def _add(base: int | Address, offset: int) -> int | Address:
    return base + offset if isinstance(base, int) else base._replace(offset=base.offset + offset)


def _float_bits(own: Type, value: str) -> int:
    if value[:3] in ("0xL", "0xM"):  # printed as two 64-bit halves, the low one first
        return int(value[19:] + value[3:19], 16)
    if value[:3] in ("0xH", "0xR", "0xK"):
        return int(value[3:], 16)
    double = bytes.fromhex(value[2:].zfill(16)) if "x" in value else struct.pack(">d", float(value))
    bits = int.from_bytes(double)
    if own == "double":
        return bits
    if bits >> 52 & 0x7FF == 0x7FF:  # a conversion would make a signalling NaN quiet
        return bits >> 63 << 31 | 0xFF << 23 | bits >> 29 & 0x7FFFFF
    return int.from_bytes(struct.pack(">f", *struct.unpack(">d", double)))
