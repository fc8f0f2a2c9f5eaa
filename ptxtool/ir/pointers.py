"""Where the pointers in a function come from, and where they go."""

from collections.abc import Iterator

from ptxtool.ir.constants import space_behind
from ptxtool.ir.function import Function
from ptxtool.ir.instructions import Call, Instruction
from ptxtool.ir.types import GENERIC, GLOBAL_SPACE, LOCAL
from ptxtool.ir.values import Operand
from ptxtool.support.graphs import reach

_PASS_IT_ON = ("getelementptr", "select", "phi", "addrspacecast")


def origins_of(pointer: Operand, function: Function, *, through_casts: bool = True) -> list[str]:
    """The parameters, constants and other values that it may be an offset from."""
    origins = []

    def made_from(value: str) -> list[str]:
        match made := function.definition(value) if value.startswith("%") else None:
            case Instruction(opcode="addrspacecast") if through_casts:
                return [made.operands[0].value]
            case Instruction(opcode="getelementptr"):
                return [made.operands[1].value]
            case Instruction(opcode="select"):
                return [each.value for each in made.operands[1:]]
            case Instruction(opcode="phi"):
                return [each for each, _ in made.incoming]
        origins.append(value)
        return []

    reach([pointer.value], made_from)
    return origins


def base_of(pointer: str, function: Function) -> tuple[str, list[Instruction]]:
    """The one pointer that it is an offset from, and the steps between."""
    steps = []
    while isinstance(made := function.definition(pointer), Instruction):
        if made.opcode != "getelementptr" or made in steps:  # dead code may be circular
            break
        steps.append(made)
        pointer = made.operands[1].value
    return pointer, steps


def spaces_of(pointer: Operand, function: Function) -> frozenset[int]:
    """The address spaces that it may point into. GENERIC among them means that it could be any."""
    if pointer.type.space:
        return frozenset([pointer.type.space])
    origins = origins_of(pointer, function, through_casts=False)
    return frozenset(_space_of(each, function) for each in origins)


def _space_of(value: str, function: Function) -> int:
    if not value.startswith("%"):
        return space_behind(value)
    for parameter in function.signature.parameters:
        if parameter.value == value:
            return LOCAL if parameter.by_value else GLOBAL_SPACE if function.is_kernel else GENERIC
    match made := function.definition(value):
        case Instruction(opcode="alloca"):
            return LOCAL
        case Instruction(opcode="addrspacecast"):
            return made.type.space
    return GENERIC


def uses_of(pointer: str, function: Function) -> Iterator[Instruction | Call]:
    """The users of a pointer, and of all that are made from it."""
    pointers = [pointer]
    for each in pointers:
        for user in function.users(each):
            yield user
            if user.opcode in _PASS_IT_ON and user.name not in pointers:
                pointers.append(user.name)
