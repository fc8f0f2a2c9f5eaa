"""Formats in a .cu file that the driver's printf, which serves those, would print wrongly."""

import re
from functools import partial

from ptxtool.ir.function import Writer
from ptxtool.ir.instructions import Call
from ptxtool.ir.module import IrModule
from ptxtool.ir.syntax import quote
from ptxtool.legalize.library_calls import LIBM

MOST_ARGUMENTS = 32
_OF_64_BITS = re.compile(rb"%%|(%[-+ #0]*(?:\d*|\*)(?:\.\d*)?)[zjt](?=[diouxX])")
_KNOWN = re.compile(rb"%%|%[-+ #0]*(?:\d*|\*)(?:\.\d*)?(?:(?:h|l{0,2})[diouxX]|l?[aAeEfgG]|[csp])")
_IN_FULL = f"{LIBM}vprintf"  # the C library's; its va_list is the driver's buffer


def repair(module: IrModule) -> None:
    printf = module.function("vprintf")
    for function in module.functions() if printf and not printf.is_definition else ():
        function.rewrite_calls(partial(_printed_rightly, module), ["vprintf"])


def _printed_rightly(module: IrModule, call: Call, _: Writer) -> Call | None:
    written = module.constant_string(call.arguments[0])
    if written is None:
        return None
    text = _OF_64_BITS.sub(lambda match: match[1] + b"ll" if match[1] else match[0], written)
    rest, conversions = _KNOWN.subn(b"", text.replace(b"%%", b""))
    if b"%" in rest or conversions > MOST_ARGUMENTS:
        module.declare("i32", _IN_FULL, ["ptr", "ptr"])
        return call._replace(callee=f"@{_IN_FULL}")
    if text == written:
        return None
    name = f"ptxtool.format.{len(module.globals)}"
    module.add(f"@{name} = private unnamed_addr constant [{len(text)} x i8] c{quote(text)}")
    format_ = call.arguments[0].plain._replace(value=f"@{name}")
    return call._replace(arguments=(format_, *call.arguments[1:]))
