"""Integers that fill no whole number of bytes or words, which the back end gets wrong."""

from ptxtool.ir.function import Writer
from ptxtool.ir.instructions import Call, Instruction
from ptxtool.ir.layout import round_up
from ptxtool.ir.module import IrModule
from ptxtool.ir.types import Type
from ptxtool.ir.values import Operand
from ptxtool.legalize.setting import Setting


def repair(module: IrModule, _: Setting) -> None:
    funnels = module.intrinsics("llvm.fshl", "llvm.fshr")
    for function in module.functions():
        if function.may_use_odd_integers() or function.may_use(" x i1>"):
            function.rewrite(_store_whole_bytes, "store")
            function.rewrite_calls(_as_two_shifts, funnels)


def _store_whole_bytes(store: Instruction, out: Writer) -> Instruction | None:
    value, pointer = store.operands
    own = value.type
    if own.is_array or own == "i1" or not own.element.bits % 8:
        return None
    bits = own.length * own.element.bits
    if own.is_vector:
        value = Operand(Type(f"i{bits}"), out.value(f"bitcast {value} to i{bits}"))
    if bits % 8:
        wide = Type(f"i{round_up(bits, 8)}")
        value = Operand(wide, out.value(f"zext {value} to {wide}"))
    return store._replace(operands=(value, pointer))


def _as_two_shifts(funnel: Call, out: Writer) -> str | None:
    """The back end would divide the count by the width, too late to have that expanded."""
    own, bits = funnel.result, funnel.result.element.bits
    if bits <= 64 or bits.bit_count() == 1:
        return None
    high, low, count = (each.value for each in funnel.arguments)
    count = out.value(f"urem {own} {count}, {own.splat(bits)}")
    rest = out.value(f"sub {own} {own.splat(bits - 1)}, {count}")
    if funnel.function.startswith("llvm.fshl"):
        high = out.value(f"shl {own} {high}, {count}")
        low = out.value(f"lshr {own} {out.value(f'lshr {own} {low}, {own.splat(1)}')}, {rest}")
    else:
        high = out.value(f"shl {own} {out.value(f'shl {own} {high}, {own.splat(1)}')}, {rest}")
        low = out.value(f"lshr {own} {low}, {count}")
    return f"or {own} {high}, {low}"
