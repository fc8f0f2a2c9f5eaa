"""Calls that disagree with the function they reach, which ptxas does not check."""

import re
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # a cached link imports this, and not LLVM
    from ptxtool.ir.function import Writer
    from ptxtool.ir.instructions import Call
    from ptxtool.ir.module import IrModule
    from ptxtool.legalize.setting import Setting


def can_adapt(call: str, definition: str) -> bool:
    """Whether a call of one shape does on any host what its author meant: it may pass more than
    the function reads, as start-up code does to main, and ignore the result."""
    (call_result, passed), (result, read) = _parts(call), _parts(definition)
    if "..." in passed + read and passed != read:
        return False
    return call_result in (result, "void") and passed[: len(read)] == read


def may_be_called_as(call: str, definition: str) -> bool:
    """Through a pointer, where an integer result may also be read at another width."""
    alike = (re.sub(r"^int\d+", "int", each) for each in (call, definition))
    return can_adapt(*alike)


def _parts(shape: str) -> tuple[str, list[str]]:
    result, _, parameters = shape.removesuffix(")").partition("(")
    return result, parameters.replace(",", " ").split()


def repair(module: IrModule, setting: Setting) -> None:
    for function in module.functions():
        function.rewrite_calls(partial(_adapted, module), setting.miscalled)


def _adapted(module: IrModule, call: Call, out: Writer) -> Call:
    callee = module.function(call.function)
    assert callee
    signature = callee.signature
    if not signature.is_variadic:
        call = call._replace(arguments=call.arguments[: len(signature.parameters)])
    if call.result == "void" and signature.result != "void":
        call = call._replace(name=out.name(), result=signature.result)
    return call
