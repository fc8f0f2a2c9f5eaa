"""The slots of vtables, and those that virtual calls read: each an offset from where an object's
pointer to its vtable points. What is not listed may be any."""

from collections import defaultdict
from collections.abc import Sequence

from ptxtool.ir.constants import Address, NotAnAddressError, contents
from ptxtool.ir.function import Function
from ptxtool.ir.globals import Variable
from ptxtool.ir.instructions import Call, Instruction, attached
from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import unquote

_POINTER = 8


def filled(module: IrModule, vtable: Variable) -> dict[str, list[int]]:
    """By each function's name. Each part of a vtable starts after its pointer to the type."""
    slots, start = defaultdict(list), None
    try:
        for at, piece in contents(vtable.type, vtable.value, module.layout):
            if isinstance(piece, Address) and piece.name.startswith("_ZTI"):
                start = at + _POINTER
            elif isinstance(piece, Address) and start is None:  # -fno-rtti
                return {}
            elif isinstance(piece, Address) and start is not None:
                slots[unquote(piece.name)].append(at - start)
    except NotAnAddressError:
        return {}
    return slots


def called(module: IrModule, function: Function, calls: Sequence[Call]) -> dict[str, list[int]]:
    """By the shape of the calls."""
    slots: dict[str, list[int]] = defaultdict(list)
    unknown = set()
    for call in calls:
        if (slot := _slot_of(module, function, call)) is None:
            unknown.add(call.shape(module.layout))
        else:
            slots[call.shape(module.layout)].append(slot)
    return {shape: sorted(set(each)) for shape, each in slots.items() if shape not in unknown}


def _slot_of(module: IrModule, function: Function, call: Call) -> int | None:
    def made(value: str, opcode: str) -> Instruction | None:
        found = function.definition(value)
        return found if isinstance(found, Instruction) and found.opcode == opcode else None

    if not (callee := made(call.callee, "load")):
        return None
    pointer, offset = callee.operands[1].value, 0
    if step := made(pointer, "getelementptr"):
        if step.type != "i8" or (number := step.operands[-1].number) is None:
            return None
        pointer, offset = step.operands[1].value, number
    # Only its tag tells a vtable's address from one that points into the middle.
    nodes, vtable = module.metadata, made(pointer, "load")
    tag = nodes.items(attached(vtable, "tbaa")) if vtable else []
    names = nodes.items(tag[0])[:1] if tag else []
    return offset if names == ['!"vtable\\20pointer"'] else None
