"""nvcc's --use_fast_math, --prec-div=false and --prec-sqrt=false.

clang's -ffast-math is no stand-in: it also assumes that there is no NaN, reorders sums, and
touches double precision. nvcc only swaps some single-precision operations for approximate ones.
"""

from functools import partial

from ptxtool.ir.function import Function, Writer
from ptxtool.ir.instructions import Call, Instruction
from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import quote
from ptxtool.ir.values import Attributes
from ptxtool.legalize.requests import requests_of
from ptxtool.target.arch import Arch

_FAST = ("sin", "cos", "tan", "sincos", "exp", "exp10", "log", "log2", "log10", "pow")
_TANH = f"asm {quote(b'tanh.approx.f32 $0,$1;')}, {quote(b'=f,f')}"


def repair(module: IrModule) -> None:
    for function, requests in requests_of(module):
        attributes = module.attributes_of(function)
        flushing = ".ftz" if "preserve-sign" in attributes.value("denormal-fp-math-f32") else ""
        if requests.fast_functions:
            _redirect(module, function, {f"__nv_{n}f": f"__nv_fast_{n}f" for n in _FAST})
            function.rewrite_calls(_approximate, [f"llvm.{name}.f32" for name in _FAST])
            if (Arch.named(attributes.value("target-cpu")) or Arch(0)).number >= 75:
                function.rewrite_calls(lambda c, _: c._replace(callee=_TANH), ["__nv_tanhf"])
        if requests.approximate_roots:
            root = f"llvm.nvvm.sqrt.approx{flushing}.f"
            _redirect(module, function, {"__nv_sqrtf": root, "llvm.sqrt.f32": root})
        if requests.division:
            function.rewrite(partial(_divide, module, requests.division, flushing), "fdiv")


def _approximate(call: Call, _: Writer) -> Call:
    return call._replace(attributes=Attributes(("afn", *call.attributes)))


def _redirect(module: IrModule, function: Function, callees: dict[str, str]) -> None:
    def redirected(call: Call, _: Writer) -> Call:
        new = callees[call.function]
        module.declare(call.result, new, [each.type for each in call.arguments])
        return call._replace(callee=f"@{new}")

    function.rewrite_calls(redirected, callees)


def _divide(
    module: IrModule, how: str, flushing: str, division: Instruction, _: Writer
) -> Instruction | str | None:
    if division.type != "float":
        return None
    if how == "approx":
        return division._replace(flags=("afn", *division.flags))
    name = f"llvm.nvvm.div.full{flushing}"
    module.declare("float", name, ["float", "float"])
    return f"call float @{name}({', '.join(map(str, division.operands))})"
