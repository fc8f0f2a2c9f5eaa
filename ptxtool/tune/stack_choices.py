"""One address that is known only at run time keeps variables on the stack: an index into a small
array, or a choice between two structures.

Choosing among the values is cheaper. So each such pointer gets a number that says where it points,
and an access through it becomes one to each place that it may mean. Those all end up in registers.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ptxtool.ir.function import Function, Writer
from ptxtool.ir.instructions import Call, Instruction
from ptxtool.ir.layout import Layout
from ptxtool.ir.module import IrModule
from ptxtool.ir.values import Operand
from ptxtool.support.graphs import reach

_LARGEST = 128  # bytes
_IN_ARRAYS = 64  # of one function; more would cost it too many registers
_FEW, _MOST = 4, 8  # places for one access
_PLACES_FOR_AN_ACCESS = 2  # on average, if any has more than a few
_CHOICES = ("phi", "select")
_KNOWN_CALLS = ("llvm.lifetime.", "llvm.memcpy.", "llvm.memset.", "llvm.memmove.")


class _Place(NamedTuple):
    """`offset` bytes into a variable, plus any multiple of `stride`."""

    variable: str
    offset: int = 0
    stride: int = 0


def promote(module: IrModule) -> None:
    for function in module.functions():
        if " = alloca " in function.text:
            _Frame(module.layout, function).promote()


class _Frame:
    def __init__(self, layout: Layout, function: Function) -> None:
        self._layout, self._function, self._names = layout, function, function.writer("place")
        entry = function.blocks[0].text
        single = (each for each in function.instructions("alloca") if len(each.operands) == 1)
        sizes = {v.name: layout.size(v.type) for v in single if f"  {v.name} = alloca " in entry}
        self._sizes = {name: size for name, size in sizes.items() if size <= _LARGEST}
        self._starts = {name: 2 * _LARGEST * at for at, name in enumerate(self._sizes)}
        self._places = {name: {_Place(name)} for name in self._sizes}
        self._users: dict[str, list[Instruction | Call]] = {}
        self._numbers: dict[str, str] = {}  # of the pointers that are to be replaced

    def promote(self) -> None:
        self._follow_pointers()
        left, groups = set(self._places), []
        for variable in (each for each in self._sizes if each in left):
            group = list(reach([variable], self._neighbours))
            left -= set(group)
            groups += [group] * self._is_worth_it(group)
        indexed = [g for g in groups if any(p.stride for each in g for p in self._places[each])]
        if sum(self._sizes.get(each, 0) for group in indexed for each in group) > _IN_ARRAYS:
            groups = [each for each in groups if each not in indexed]
        pointers = (each for group in groups for each in group if not self._is_fixed(each))
        self._numbers = {each: self._names.name() for each in pointers}
        if self._numbers:
            self._function.rewrite(self._changed, "getelementptr", *_CHOICES, "load", "store")

    def _follow_pointers(self) -> None:
        pending = list(self._places)
        for pointer in pending:
            if pointer not in self._users:
                self._users[pointer] = self._function.users(pointer)
            for user in filter(_makes_a_pointer, self._users[pointer]):
                assert isinstance(user, Instruction)
                known = self._places.setdefault(user.name, set())
                new = {self._moved(each, user) for each in self._places[pointer]} - known
                if new and len(known) <= _MOST:  # a loop may make ever more
                    known |= new
                    pending.append(user.name)

    def _moved(self, place: _Place, made: Instruction) -> _Place:
        if made.opcode in _CHOICES:
            return place
        offset, scaled = self._layout.steps(made.operands)
        stride = math.gcd(place.stride, *(size for _, size in scaled))
        offset += place.offset
        return _Place(place.variable, offset % stride if stride else offset, stride)

    def _neighbours(self, pointer: str) -> list[str]:
        made = (each.name for each in self._users[pointer] if _makes_a_pointer(each))
        return [*made, *(each for each in self._sources(pointer) if each in self._places)]

    def _sources(self, pointer: str) -> list[str]:
        made = self._function.definition(pointer)
        assert isinstance(made, Instruction)
        if made.opcode == "phi":
            return [value for value, _ in made.incoming]
        return [each.value for each in made.operands[1 : 3 if made.opcode == "select" else 2]]

    def _is_fixed(self, pointer: str) -> bool:
        if pointer in self._sizes:
            return True
        made = self._function.definition(pointer)
        assert isinstance(made, Instruction)
        is_a_step = made.opcode == "getelementptr" and not self._layout.steps(made.operands)[1]
        return is_a_step and self._is_fixed(made.operands[1].value)

    def _is_worth_it(self, group: list[str]) -> bool:
        counts = []
        for pointer in group:
            is_known = all(each in self._places for each in self._sources(pointer))
            if not is_known or len(self._places[pointer]) > _MOST:
                return False
            for user in (each for each in self._users[pointer] if not _makes_a_pointer(each)):
                if isinstance(user, Call):
                    if not (self._is_fixed(pointer) and user.function.startswith(_KNOWN_CALLS)):
                        return False
                elif _is_plain_access(user, pointer):
                    counts.append(len([*self._candidates(user)]))
                else:
                    return False
        most = max(counts, default=0)
        return most <= _FEW or (
            most <= _MOST and sum(counts) <= _PLACES_FOR_AN_ACCESS * len(counts)
        )

    def _candidates(self, access: Instruction) -> Iterator[_Place]:
        width, found = self._layout.size(access.type), set()
        for variable, offset, stride in self._places[access.operands[1].value]:
            inside = range(self._sizes[variable] - width + 1)
            offsets = inside[offset::stride] if stride else [offset] * (offset in inside)
            found |= {_Place(variable, each) for each in offsets}
        return iter(sorted(found))

    def _number(self, pointer: str) -> str:
        if pointer in self._numbers:
            return self._numbers[pointer]
        (place,) = self._places[pointer]
        return str(self._starts[place.variable] + place.offset)

    def _changed(self, old: Instruction, out: Writer) -> Instruction | str | None:
        if old.opcode in ("load", "store"):
            return self._chosen(old, out) if old.operands[1].value in self._numbers else None
        if old.name not in self._numbers:
            return None
        numbers = [*map(self._number, self._sources(old.name))]
        if old.opcode == "phi":
            pairs = zip(numbers, old.incoming, strict=True)
            made = f"phi i32 {', '.join(f'[ {n}, {block} ]' for n, (_, block) in pairs)}"
        elif old.opcode == "select":
            made = f"select {old.operands[0]}, i32 {numbers[0]}, i32 {numbers[1]}"
        else:
            offset, scaled = self._layout.steps(old.operands)
            made = f"add i32 {numbers[0]}, {offset}"
            for index, size in scaled:
                product = out.value(f"mul i32 {_as_int(index, out)}, {size}")
                made = f"add i32 {out.value(made)}, {product}"
        out.add(f"{self._numbers[old.name]} = {made}")
        return old  # which debug information may still mention

    def _chosen(self, access: Instruction, out: Writer) -> str:
        own, result, number = access.type, "poison", self._numbers[access.operands[1].value]
        for variable, offset, _ in self._candidates(access):
            address = out.value(f"getelementptr i8, ptr {variable}, i64 {offset}")
            old = out.value(f"load {own}, ptr {address}, align 1")
            is_meant = out.value(f"icmp eq i32 {number}, {self._starts[variable] + offset}")
            if access.opcode == "store":
                new = out.value(f"select i1 {is_meant}, {access.operands[0]}, {own} {old}")
                out.add(f"store {own} {new}, ptr {address}, align 1")
            elif result == "poison":
                result = old
            else:
                result = out.value(f"select i1 {is_meant}, {own} {old}, {own} {result}")
        return "" if access.opcode == "store" else f"freeze {own} {result}"


def _makes_a_pointer(user: Instruction | Call) -> bool:
    """And not a vector of them."""
    if isinstance(user, Call) or user.opcode not in ("getelementptr", *_CHOICES):
        return False
    return user.opcode in _CHOICES or not any(each.type.is_vector for each in user.operands[1:])


def _is_plain_access(user: Instruction, pointer: str) -> bool:
    is_kept = user.operands[0].value == pointer
    return user.opcode in ("load", "store") and not (user.flags or is_kept)


def _as_int(index: Operand, out: Writer) -> str:
    if index.type.bits == 32:
        return index.value
    return out.value(f"{'trunc' if index.type.bits > 32 else 'sext'} {index} to i32")
