"""The optimiser makes one access of two in different branches, also if they are to different
memories. That one is slower, and so is its address. So each memory gets its own again."""

from functools import partial

from ptxtool.ir.function import Function, Writer
from ptxtool.ir.instructions import Instruction
from ptxtool.ir.module import IrModule
from ptxtool.ir.pointers import base_of, spaces_of
from ptxtool.ir.types import CONSTANT, GLOBAL_SPACE, SHARED, Type
from ptxtool.ir.values import Operand
from ptxtool.support.cache import key_of

_POINTER_AT = {"load": 1, "store": 1, "atomicrmw": 0}
_EITHER = """\
define internal {result} @_({parameters}) alwaysinline {{
entry:
  br i1 %choice, label %one, label %other
one:
{one}
  {first}
other:
{other}
  {second}
}}"""


def separate(module: IrModule) -> None:
    for function in module.functions():
        if " = select i1 " in function.text and function.may_use(
            f"addrspace({SHARED})", f"addrspace({CONSTANT})"
        ):
            function.rewrite(partial(_separated, module, function), *_POINTER_AT)


def _separated(
    module: IrModule, function: Function, access: Instruction, out: Writer
) -> str | None:
    at = _POINTER_AT[access.opcode]
    base, steps = base_of(access.operands[at].value, function)
    choice = function.definition(base)
    if not isinstance(choice, Instruction) or choice.opcode != "select":
        return None
    condition, *sides = choice.operands
    spaces = [space for side in sides for space in spaces_of(side, function)]
    known = {GLOBAL_SPACE, SHARED, *[CONSTANT] * (access.opcode == "load" and not access.flags)}
    if len(spaces) != 2 or len(known.intersection(spaces)) != 2:
        return None
    pointers = [
        _in_space(side, steps, space, out) for side, space in zip(sides, spaces, strict=True)
    ]
    values = [] if access.opcode == "load" else [access.operands[1 - at]]
    result, name = _declare(module, access, pointers, values)
    return f"call {result} @{name}({', '.join(map(str, (condition, *pointers, *values)))})"


def _in_space(pointer: Operand, steps: list[Instruction], space: int, out: Writer) -> Operand:
    for step in reversed(steps):
        element, _, *indices = step.operands
        name = out.name()
        out.add(step._replace(name=name, operands=(element, pointer, *indices), metadata=()))
        pointer = Operand(pointer.type, name)
    own = Type.pointer(space)
    return Operand(own, out.value(f"addrspacecast {pointer} to {own}"))


def _declare(
    module: IrModule, access: Instruction, pointers: list[Operand], values: list[Operand]
) -> tuple[str, str]:
    """The result and name of a function that makes the access through one pointer or the other."""
    at = _POINTER_AT[access.opcode]
    rest = [Operand(each.type, "%value") for each in values]
    given = [Operand(each.type, f"%at{n}") for n, each in enumerate(pointers)]
    other = rest[0] if rest else access.operands[0]
    result = other.type if access.name else "void"
    lines, returns = [], []
    for number, pointer in enumerate(given):
        name = f"%result{number}" if access.name else ""
        operands = (other, pointer) if at else (pointer, other)
        lines.append(access._replace(name=name, operands=operands, metadata=()))
        returns.append(f"ret {result} {name}".rstrip())
    parameters = ", ".join(map(str, ("i1 %choice", *given, *rest)))
    text = _EITHER.format(
        result=result,
        parameters=parameters,
        one=lines[0],
        first=returns[0],
        other=lines[1],
        second=returns[1],
    )
    name = f"ptxtool.either.{key_of(text)[:8]}"
    module.add(text.replace("@_", f"@{name}", 1))
    return result, name
