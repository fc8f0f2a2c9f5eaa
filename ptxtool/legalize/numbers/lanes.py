"""Intrinsics that the back end has for numbers and not for vectors. They go a lane at a time."""

from ptxtool.ir.function import Writer
from ptxtool.ir.instructions import Call
from ptxtool.ir.module import IrModule
from ptxtool.legalize.setting import Setting

_SCALAR_ONLY = ("llvm.bswap", "llvm.canonicalize")


def repair(module: IrModule, _: Setting) -> None:
    intrinsics = module.intrinsics(*_SCALAR_ONLY)
    for function in module.functions():
        function.rewrite_calls(_by_lanes, intrinsics)


def _by_lanes(call: Call, out: Writer) -> str | None:
    own, whole = call.result, "poison"
    if not own.is_vector:
        return None
    stem = call.function.rpartition(".")[0]
    for lane in range(own.length):
        parts = (
            f"{each.type.element} {out.value(f'extractelement {each.plain}, i32 {lane}')}"
            for each in call.arguments
        )
        value = out.value(f"call {own.element} @{stem}({', '.join(parts)})")
        whole = out.value(f"insertelement {own} {whole}, {own.element} {value}, i32 {lane}")
    return f"bitcast {own} {whole} to {own}"
