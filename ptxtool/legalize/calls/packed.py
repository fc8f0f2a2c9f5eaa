"""Packed structures passed by value.

clang may give one a type that is aligned more than the structure is. The back end declares a
parameter with the type's alignment, and a call through a pointer with the structure's, so the two
use different registers. In a packed wrapper, both have the structure's, as under nvcc.
"""

from ptxtool.ir.function import Writer
from ptxtool.ir.instructions import Call
from ptxtool.ir.module import IrModule
from ptxtool.ir.values import Operand
from ptxtool.legalize.setting import Setting


def repair(module: IrModule, _: Setting) -> None:
    def wrapped(passed: Operand) -> Operand:
        own, alignment = passed.by_value, passed.attributes.value("align")
        if own and alignment and int(alignment) < module.layout.extent(own).alignment:
            return passed.with_by_value(f"<{{ {own} }}>")
        return passed

    def call_wrapped(call: Call, _: Writer) -> Call:
        return call._replace(arguments=tuple(map(wrapped, call.arguments)))

    for function in module.functions(declared_too=True):
        if function.may_use("byval("):
            function.rewrite_calls(call_wrapped, having="byval(")
            signature = function.signature
            function.signature = signature._replace(
                parameters=tuple(map(wrapped, signature.parameters))
            )
