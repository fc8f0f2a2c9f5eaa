"""Calls of printf that the driver prints just as C does.

C's printf takes a kernel over a kilobyte of stack, and so many registers that a large block cannot
launch. Most calls need none of it: their format is a simple constant and their result is dropped.
Those go to the driver, unless the link has a printf of the user's own.
"""

import re
from functools import partial

from ptxtool.ir.function import Function, Writer
from ptxtool.ir.instructions import Call
from ptxtool.ir.module import IrModule
from ptxtool.ir.values import Operand
from ptxtool.legalize.calls.driver_printf import MOST_ARGUMENTS
from ptxtool.legalize.library_calls import LIBM

_CONVERSION = re.compile(rb"%%|%[-+ #0]*\d{0,3}(?:(?:\.\d{1,2})?(?:l{0,2}[diouxX]|l?[eEfgG])|[cs])")


def repair(module: IrModule) -> None:
    printf = module.function("printf")
    if printf and printf.linkage == "external" and not printf.is_definition:
        for function in module.functions():
            function.rewrite_calls(partial(_redirected, module, function), ["printf"])


def _redirected(module: IrModule, function: Function, call: Call, _: Writer) -> Call | None:
    is_cs = (call.result, call.fixed) == ("i32", 1)
    if not is_cs or not _is_plain(module, call.arguments[0]) or function.users(call.name):
        return None
    module.declare("i32", f"{LIBM}printf", ["ptr", "..."])
    return call._replace(callee=f"@{LIBM}printf")


def _is_plain(module: IrModule, format_: Operand) -> bool:
    text = module.constant_string(format_)
    if text is None:
        return False
    rest, conversions = _CONVERSION.subn(b"", text)
    return b"%" not in rest and conversions <= MOST_ARGUMENTS
