"""The back end moves a constant from an index into the address, also where the index may wrap.

Below a sign extension it trusts any addition of a constant, and below any extension it looks
through a truncation. A `freeze` hides those values from it.
"""

import re
from functools import partial

from ptxtool.ir.function import Writer
from ptxtool.ir.instructions import Instruction
from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import NAME
from ptxtool.legalize.setting import Setting

_STEP = re.compile(rf"\n  (%{NAME}) = (add|sub|or|sext|zext|trunc)((?: [a-z]+)*) i(\d+) ([^!\n]*)")
_ADDRESS = re.compile(r" = getelementptr .*")
_INDEX = re.compile(rf", i(\d+) (%{NAME})")
_LOCAL = re.compile(rf"%{NAME}")


def repair(module: IrModule, setting: Setting) -> None:
    for function in module.functions() if setting.speed_level else ():
        if wrapping := _wrapping(function.text):
            function.rewrite(partial(_frozen, wrapping), *set(wrapping.values()))


def _wrapping(text: str) -> dict[str, str]:
    """The values that it would wrongly look through, with their opcodes."""
    steps = {name: rest for name, *rest in _STEP.findall(text)}
    indices = (each for line in _ADDRESS.findall(text) for each in _INDEX.findall(line))
    seen = {(name, "sext" * (int(bits) < 64)) for bits, name in indices}
    pending, found = list(seen), {}
    for name, extension in pending:
        if name not in steps:
            continue
        opcode, flags, bits, rest = steps[name]
        operands = _LOCAL.findall(rest)
        if extension and (
            (opcode == "trunc" and not steps.keys().isdisjoint(operands))
            or (
                opcode == "add" and extension == "sext" and "nsw" not in flags and len(operands) < 2
            )
            or (opcode == "sub" and int(bits) < 32)  # to negate its constant may wrap
        ):
            found[name] = opcode
        else:
            below = {(each, opcode if opcode.endswith("ext") else extension) for each in operands}
            pending += below - seen
            seen |= below
    return found


def _frozen(wrapping: dict[str, str], made: Instruction, out: Writer) -> str | None:
    if made.name not in wrapping:
        return None
    out.add(made._replace(name=(own := out.name())))
    return f"freeze {made.cast_to or made.type} {own}"
