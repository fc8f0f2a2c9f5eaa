"""C++ objects passed by value.

For NVPTX, clang passes every class as `byval`, a copy of its bytes. One with a copy constructor or
a destructor has to be passed in place, as on every other target: otherwise the callee moves from
its copy, the caller destroys the original, and a `unique_ptr` frees twice.

The optimiser would build on that mistake, so the flags of marks.py leave it to the link. They also
mark the classes that can be copied as bytes, with `noalias`.
"""

from ptxtool.ir.function import Writer
from ptxtool.ir.instructions import Call
from ptxtool.ir.module import IrModule
from ptxtool.ir.values import Operand
from ptxtool.legalize.marks import OBJECTS_IN_PLACE


def repair(module: IrModule) -> None:
    marked = {group for group, words in module.attributes.items() if words.has(OBJECTS_IN_PLACE)}

    def call_in_place(call: Call, _: Writer) -> Call | None:
        if marked.isdisjoint(call.suffix) or "ptx_kernel" in call.attributes:
            return None
        return call._replace(arguments=_in_place(call.arguments))

    for function in module.functions(declared_too=True) if marked else ():
        if function.may_use("byval(%"):
            function.rewrite_calls(call_in_place, having="byval(%")
            signature = function.signature
            # A kernel's arguments are bytes from the host, whatever their type.
            if marked.intersection(signature.suffix) and not function.is_kernel:
                function.signature = signature._replace(parameters=_in_place(signature.parameters))


def _in_place(operands: tuple[Operand, ...]) -> tuple[Operand, ...]:
    return tuple(
        each._replace(attributes=each.attributes.without("byval"))
        if each.by_value.is_named and not each.attributes.has("noalias")
        else each
        for each in operands
    )
