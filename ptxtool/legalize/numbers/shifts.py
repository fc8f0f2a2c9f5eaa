"""Shifts that the back end gets wrong."""

from functools import partial

from ptxtool.ir.function import Function, Writer
from ptxtool.ir.instructions import Instruction
from ptxtool.ir.module import IrModule
from ptxtool.legalize.setting import Setting


def repair(module: IrModule, _: Setting) -> None:
    for function in module.functions():
        compared = {
            each.value
            for test in function.instructions("icmp")
            if test.type.element.bits > 32
            for each in test.operands
            if each.is_local
        }
        function.rewrite(partial(_shift, function, compared), "shl", "lshr")


def _shift(
    function: Function, compared: set[str], shift: Instruction, out: Writer
) -> Instruction | None:
    value, count = shift.operands
    bits = shift.type.element.bits
    if count.number == bits - 1:
        # With a widening after it, it would become a product with 2**31 as a signed number.
        return shift._replace(flags=tuple(flag for flag in shift.flags if flag != "nsw"))
    if not (count.is_local and compared and bits in (16, 32, 64)):
        return None
    made = function.definition(count.value)
    is_cut = isinstance(made, Instruction) and made.opcode == "trunc"
    if (
        made.operands[0] if isinstance(made, Instruction) and is_cut else count
    ).value not in compared:
        return None
    # The test of the count would be left to PTX's shift, which sees only 32 bits of it.
    within = out.value(f"and {count}, {shift.type.splat(bits - 1)}")
    return shift._replace(operands=(value, count._replace(value=within)))
