"""Calls of printf that the driver prints just as C does.

C's printf takes a kernel over a kilobyte of stack, and so many registers that a large block cannot
launch. Most calls need none of it: their format is a simple constant and their result is dropped.
Those go to the driver, unless the link has a printf of the user's own.
"""

import re

from ptxtool.ir.module import Module
from ptxtool.ir.syntax import NAME, string_bytes
from ptxtool.legalize.library_calls import LIBM

_MOST_ARGUMENTS = 32
_CONVERSION = re.compile(rb"%%|%[-+ #0]*\d{0,3}(?:(?:\.\d{1,2})?(?:l{0,2}[diouxX]|l?[eEfgG])|[cs])")
_CALL = re.compile(
    rf"^(  (%{NAME}) = .*call i32 \(ptr, \.\.\.\) )@printf(\(ptr [^@,]*@({NAME})[,)])", re.M
)


def repair(module: Module) -> None:
    if "printf" not in module.globals or module.globals["printf"].linkage != "external":
        return
    if module.globals["printf"].is_definition:
        return
    for function in module.functions(" @printf("):

        def redirect(call: re.Match[str], text: str = function.text) -> str:
            is_dropped = len(re.findall(rf"{re.escape(call[2])}(?![-\w$.])", text)) == 1
            if not (is_dropped and _is_plain(module, call[4])):
                return call[0]
            module.add(f"declare i32 @{LIBM}printf(ptr, ...)")
            return f"{call[1]}@{LIBM}printf{call[3]}"

        function.text = _CALL.sub(redirect, function.text)


def _is_plain(module: Module, name: str) -> bool:
    item = module.globals[name]
    if item.is_function or item.linkage not in ("private", "internal"):
        return False
    variable = item.variable
    if variable.keyword != "constant" or not variable.value.startswith('c"'):
        return False
    rest, conversions = _CONVERSION.subn(b"", string_bytes(variable.value[1:]))
    return b"%" not in rest and conversions <= _MOST_ARGUMENTS
