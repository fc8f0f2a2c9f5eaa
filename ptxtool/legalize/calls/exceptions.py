"""C++ exceptions. Nothing can throw, so each call is cut off from its handlers."""

import re

from ptxtool.ir.function import Writer
from ptxtool.ir.instructions import Call
from ptxtool.ir.module import IrModule
from ptxtool.ir.values import Attributes
from ptxtool.legalize.flow import dead_blocks

THROWING = re.compile(
    r"__cxa_(allocate_exception|throw|rethrow|init_primary_exception)|_Unwind_\w+"
)
NOTE = (
    "a GPU cannot unwind, so device code cannot throw an exception; return an error or abort"
    " (many libraries do so with -fno-exceptions)"
)


def repair(module: IrModule) -> None:
    for function in module.functions():
        if function.options.has("personality"):
            function.options = function.options.without("personality")
            function.rewrite_calls(_call_and_branch, having=" invoke ")
            dead_blocks.prune(function)


def _call_and_branch(invoke: Call, out: Writer) -> str | None:
    if invoke.opcode != "invoke":
        return None
    suffix = Attributes(invoke.suffix[: invoke.suffix.index("to")])
    out.add(invoke._replace(opcode="call", suffix=suffix, metadata=()))
    out.add(f"br label {invoke.labels[0]}")
    return ""
