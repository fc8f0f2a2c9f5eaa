"""One index that is known only at run time puts a whole array on the stack.

For a small array, choosing among its elements is cheaper. Then every access has a fixed place, and
the back end keeps the elements in registers.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ptxtool.ir.function import Function, Writer
from ptxtool.ir.instructions import Call, Instruction
from ptxtool.ir.layout import Layout
from ptxtool.ir.module import IrModule
from ptxtool.ir.values import Operand
from ptxtool.legalize.setting import Setting

_LARGEST = 64  # bytes
_CHOICES_FOR_AN_ACCESS = 4  # a selection costs that much less than an access to the stack


class _Place(NamedTuple):
    """`offset + variable * stride` bytes into an array."""

    array: Instruction
    size: int
    offset: int = 0
    variable: Operand | None = None
    stride: int = 0

    def choices(self, width: int) -> Iterator[tuple[int, int]]:
        """Each index that stays inside the array, with its offset."""
        for offset in range(self.offset % self.stride, self.size - width + 1, self.stride):
            yield (offset - self.offset) // self.stride, offset


class _Escapes(Exception):
    pass


def promote(module: IrModule, _: Setting) -> None:
    layout = module.layout
    for function in module.functions():
        places: dict[str, _Place] = {}
        for array in function.instructions("alloca"):
            if len(array.operands) == 1 and (size := layout.size(array.type)) <= _LARGEST:
                places |= _worth_choosing(layout, function, _Place(array, size))
        if places:
            function.rewrite(partial(_chosen, layout, places), "load", "store")


def _worth_choosing(layout: Layout, function: Function, whole: _Place) -> dict[str, _Place]:
    """The pointers into the array that have an index, or none if it is better left alone."""
    places, accesses, choices = [(whole.array.name, whole)], 0, 0
    try:
        for pointer, place in places:
            for user in function.users(pointer):
                if isinstance(user, Call):
                    if place.variable or not user.function.startswith("llvm.lifetime."):
                        raise _Escapes
                elif user.opcode == "getelementptr":
                    places.append((user.name, _stepped(layout, place, user)))
                else:
                    width = _width(layout, user, pointer)
                    accesses += 1
                    choices += len([*place.choices(width)]) if place.variable else 0
    except _Escapes:
        return {}
    is_cheaper = 0 < choices <= _CHOICES_FOR_AN_ACCESS * accesses
    return {pointer: place for pointer, place in places if place.variable and is_cheaper}


def _width(layout: Layout, access: Instruction, pointer: str) -> int:
    is_plain = access.opcode in ("load", "store") and not access.flags
    if not is_plain or access.operands[0].value == pointer:
        raise _Escapes
    return layout.size(access.type)


def _stepped(layout: Layout, place: _Place, step: Instruction) -> _Place:
    element, _, *indices = step.operands
    own = element.type
    for position, index in enumerate(indices):
        if position and not own.is_array:
            if index.number is None or own.is_vector:
                raise _Escapes
            offset, own = layout.fields(own)[index.number]
            place = place._replace(offset=place.offset + offset)
            continue
        own = own.element if position else own
        stride = layout.size(own)
        if index.number is not None:
            place = place._replace(offset=place.offset + index.number * stride)
        elif place.variable or not stride or index.type != "i64":
            raise _Escapes
        else:
            place = place._replace(variable=index, stride=stride)
    return place


def _chosen(
    layout: Layout, places: dict[str, _Place], access: Instruction, out: Writer
) -> str | None:
    if not (place := places.get(access.operands[1].value)):
        return None
    own, result = access.type, "poison"
    for index, offset in place.choices(layout.size(own)):
        address = out.value(f"getelementptr i8, ptr {place.array.name}, i64 {offset}")
        old = out.value(f"load {own}, ptr {address}, align 1")
        select = f"select i1 {out.value(f'icmp eq {place.variable}, {index}')}"
        if access.opcode == "store":
            new = out.value(f"{select}, {access.operands[0]}, {own} {old}")
            out.add(f"store {own} {new}, ptr {address}, align 1")
        elif result == "poison":
            result = old
        else:
            result = out.value(f"{select}, {own} {old}, {own} {result}")
    return "" if access.opcode == "store" else f"freeze {own} {result}"
