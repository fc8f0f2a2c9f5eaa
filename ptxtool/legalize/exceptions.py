"""C++ exceptions. Nothing can throw, so each call is cut off from its handlers."""

import re

from ptxtool.ir.module import Module
from ptxtool.ir.syntax import NAME

THROWING = re.compile(
    r"__cxa_(allocate_exception|throw|rethrow|init_primary_exception)|_Unwind_\w+"
)
NOTE = (
    "a GPU cannot unwind, so device code cannot throw an exception; return an error or abort"
    " (many libraries do so with -fno-exceptions)"
)

_INVOKE = re.compile(
    rf"^(  (?:%\S+ = )?)invoke (.*) to label (%{NAME}) unwind label %{NAME}(.*)", re.M
)


def repair(module: Module) -> None:
    for function in module.functions(" personality "):
        header = re.sub(rf" personality ptr @{NAME}", "", function.text.partition("\n")[0])
        function.text = f"{header}\n{_lower(function.body)}"


def _lower(body: str) -> str:
    def call_and_branch(invoke: re.Match[str]) -> str:
        location = re.search(r", !dbg !\d+", invoke[4])
        tail = location[0] if location else ""
        return f"{invoke[1]}call {invoke[2]}{tail}\n  br label {invoke[3]}{tail}"

    return _INVOKE.sub(call_and_branch, body)
