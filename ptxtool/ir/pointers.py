"""Where the pointers in a function come from."""

from ptxtool.ir.constants import space_behind
from ptxtool.ir.function import Function
from ptxtool.ir.instructions import Instruction
from ptxtool.ir.types import GENERIC, GLOBAL_SPACE, LOCAL
from ptxtool.ir.values import Operand


def spaces_of(pointer: Operand, function: Function) -> frozenset[int]:
    """The address spaces that it may point into. GENERIC among them means that it could be any."""
    if pointer.type.space:
        return frozenset([pointer.type.space])
    spaces, values = set(), [pointer.value]
    for each in values:
        source = _source(each, function)
        if isinstance(source, int):
            spaces.add(source)
        else:
            values += [earlier for earlier in source if earlier not in values]
    return frozenset(spaces)


def _source(value: str, function: Function) -> int | list[str]:
    """An address space, or the pointers that this one is made from."""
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
        case Instruction(opcode="getelementptr"):
            return [made.operands[1].value]
        case Instruction(opcode="select"):
            return [each.value for each in made.operands[1:]]
        case Instruction(opcode="phi"):
            return [each for each, _ in made.incoming]
    return GENERIC
