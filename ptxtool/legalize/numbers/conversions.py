"""Conversions between integers and floats that the back end gets wrong."""

from functools import partial

from ptxtool.ir.function import Writer
from ptxtool.ir.instructions import Instruction
from ptxtool.ir.module import IrModule
from ptxtool.ir.values import Operand
from ptxtool.legalize.setting import Setting

_EXACT_IN_A_FLOAT = 24  # bits
_INFINITY = "0x7FF0000000000000"


def repair(module: IrModule, setting: Setting) -> None:
    for function in module.functions():
        function.rewrite(_to_one_bit, "fptoui", "fptosi")
        function.rewrite(partial(_to_float, setting.arch.number), "uitofp", "sitofp")


def _to_one_bit(conversion: Instruction, out: Writer) -> str | None:
    """It would be a test for zero, and the wrong way round."""
    if conversion.cast_to.element != "i1":
        return None
    wide = conversion.cast_to.with_element("i32")
    out.add(conversion._replace(name=(number := out.name()), cast_to=wide))
    return f"trunc {wide} {number} to {conversion.cast_to}"


def _to_float(arch: int, conversion: Instruction, out: Writer) -> str | None:
    (number,), real = conversion.operands, conversion.cast_to
    own, bits, is_signed = number.type, number.type.element.bits, conversion.opcode == "sitofp"
    if bits == 1 and is_signed:  # it would lose the sign of a bfloat
        return f"select {number}, {real} {real.splat(-1.0)}, {real} zeroinitializer"
    limit = 1024 if real.element == "double" else 128
    rounds_twice = real.element == "bfloat" and bits > (_EXACT_IN_A_FLOAT if arch < 90 else 64)
    if not rounds_twice and bits <= limit:
        return None
    mask, size = own.with_element("i1"), number
    if is_signed:
        size = Operand(own, out.value(f"call {own} @llvm.abs({number}, i1 false)"))
    if rounds_twice:
        single = real.with_element("float")
        exact = out.value(f"uitofp {own} {_cut_to_odd(size, out)} to {single}")
        value = out.value(f"fptrunc {single} {exact} to {real}")
    else:
        value = out.value(f"uitofp {size} to {real}")
    if bits > limit:  # the exponent would wrap around
        is_huge = out.value(f"icmp uge {size}, {own.splat(1 << limit)}")
        value = out.value(
            f"select {mask} {is_huge}, {real} {real.splat(_INFINITY)}, {real} {value}"
        )
    if not is_signed:
        return f"bitcast {real} {value} to {real}"
    is_negative = out.value(f"icmp slt {number}, zeroinitializer")
    return (
        f"select {mask} {is_negative}, {real} {out.value(f'fneg {real} {value}')}, {real} {value}"
    )


def _cut_to_odd(size: Operand, out: Writer) -> str:
    """The bits that a float holds, with the last one set if any were lost."""
    own, spare = size.type, size.type.element.bits - _EXACT_IN_A_FLOAT
    zeros = out.value(f"call {own} @llvm.ctlz({size}, i1 false)")
    count = out.value(f"call {own} @llvm.usub.sat({own} {own.splat(spare)}, {own} {zeros})")
    lost = out.value(f"sub {own} {out.value(f'shl {own} {own.splat(1)}, {count}')}, {own.splat(1)}")
    carried = out.value(f"add {own} {out.value(f'and {size}, {lost}')}, {lost}")
    kept = out.value(f"xor {own} {lost}, {own.splat(-1)}")
    return out.value(f"and {own} {out.value(f'or {size}, {carried}')}, {kept}")
