"""nvcc's --use_fast_math, --prec-div=false and --prec-sqrt=false.

clang's -ffast-math is no stand-in: it also assumes that there is no NaN, reorders sums, and
touches double precision. nvcc only swaps some single-precision operations for approximate ones.
"""

import re

from ptxtool.arch import Arch
from ptxtool.ir.module import Global, Module
from ptxtool.legalize.requests import Requests, requests_of

_FAST = "sin|cos|tan|sincos|exp|exp10|log|log2|log10|pow"
_DIVISION = re.compile(r" = fdiv ((?:\w+ )*)float (\S+), ([^\s,]+)")


def repair(module: Module) -> None:
    for function, requests in requests_of(module):
        flushing = ".ftz" if "preserve-sign" in module.attributes_of(function) else ""
        if requests.fast_functions:
            _use_fast_functions(module, function)
        if requests.approximate_roots:
            root = f"llvm.nvvm.sqrt.approx{flushing}.f"
            _redirect(module, function, r"__nv_sqrtf|llvm\.sqrt\.f32", root)
        _divide(module, function, requests, flushing)


def _use_fast_functions(module: Module, function: Global) -> None:
    _redirect(module, function, rf"__nv_({_FAST})f", r"__nv_fast_\1f")
    function.text = re.sub(rf"call (?=[\w ]* @llvm\.({_FAST})\.f32\()", "call afn ", function.text)
    cpu = re.search(r'"target-cpu"="(\w+)"', module.attributes_of(function))
    if cpu and (Arch.named(cpu[1]) or Arch(0)).number >= 75:
        instruction = 'asm "tanh.approx.f32\\20$0\\2C$1\\3B", "=f\\2Cf"('
        function.text = function.text.replace("@__nv_tanhf(", instruction)


def _redirect(module: Module, function: Global, callee: str, replacement: str) -> None:
    def redirected(call: re.Match[str]) -> str:
        old, new = call[0][1:-1], call.expand(replacement)
        if new not in module.globals:
            declaration = module.globals[old].text.replace(f"@{old}(", f"@{new}(")
            module.add(declaration)
        return f"@{new}("

    function.text = re.sub(rf"@(?:{callee})\(", redirected, function.text)


def _divide(module: Module, function: Global, requests: Requests, flushing: str) -> None:
    if requests.division == "approx":
        function.text = _DIVISION.sub(r" = fdiv afn \1float \2, \3", function.text)
    elif requests.division == "full" and _DIVISION.search(function.text):
        name = f"@llvm.nvvm.div.full{flushing}"
        module.add(f"declare float {name}(float, float)")
        function.text = _DIVISION.sub(rf" = call float {name}(float \2, float \3)", function.text)
