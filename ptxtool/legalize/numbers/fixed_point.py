"""Fixed-point products of vectors, for some of which the back end has no expansion."""

from ptxtool.ir.function import Writer
from ptxtool.ir.instructions import Call
from ptxtool.ir.module import IrModule


def repair(module: IrModule) -> None:
    if products := module.intrinsics("llvm.smul.fix", "llvm.umul.fix"):
        for function in module.functions():
            function.rewrite_calls(_in_twice_the_width, products)


def _in_twice_the_width(call: Call, out: Writer) -> str | None:
    if not call.result.is_vector:
        return None
    *factors, scale = call.arguments
    bits, is_signed = call.result.element.bits, ".smul." in call.function
    wide = call.result.with_element(f"i{2 * bits}")
    extend, shift, least = ("sext", "ashr", "smin") if is_signed else ("zext", "lshr", "umin")
    a, b = (out.value(f"{extend} {each.type} {each.value} to {wide}") for each in factors)
    value = out.value(
        f"{shift} {wide} {out.value(f'mul {wide} {a}, {b}')}, {wide.splat(scale.value)}"
    )
    if ".sat" in call.function:
        top = 1 << bits - is_signed
        for bound, limit in [(least, top - 1), *[("smax", -top)] * is_signed]:
            value = out.value(
                f"call {wide} @llvm.{bound}({wide} {value}, {wide} {wide.splat(limit)})"
            )
    return f"trunc {wide} {value} to {call.result}"
