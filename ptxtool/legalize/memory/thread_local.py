"""PTX has no thread-local storage. Such a variable becomes a description of itself, with its first
value, and a function asks the library for its thread's copy (devicelib/src/host/thread_local.c)."""

import re
from collections.abc import Iterator

from ptxtool.ir.constants import as_instruction
from ptxtool.ir.function import Function
from ptxtool.ir.globals import Data
from ptxtool.ir.module import IrModule
from ptxtool.ir.types import Type
from ptxtool.ir.values import Attributes
from ptxtool.legalize.finding import Finding

LOOK_UP = "__ptxtool_thread_local"
_HEADER = 32  # bytes: the size, the alignment, the value's offset, and a number that it gets later
_NOTE = (
    "only a program with our start-up code and no kernels of its own has thread-local storage;"
    " use a local, or an array indexed by thread"
)
_CONSTANT = r"\b(?:getelementptr[\w ]*|ptrtoint|inttoptr|addrspacecast|bitcast|add|sub|trunc)"


def repair(module: IrModule) -> None:
    names = [item.name for item in _thread_local(module)]
    if not names:
        return
    module.add(f"declare ptr @{LOOK_UP}(ptr)")
    markers = module.intrinsics("llvm.threadlocal.address")
    for function in module.functions():
        function.rewrite_calls(
            lambda call, _: f"getelementptr i8, ptr {call.arguments[0].value}, i64 0", markers
        )
        _look_up(function, [name for name in names if function.position_of(name)])
    for item in _thread_local(module):
        _describe(module, item)


def findings(module: IrModule) -> Iterator[Finding]:
    for function in module.functions() if LOOK_UP in module.globals else ():
        for call in function.calls([LOOK_UP]):
            for name in call.arguments[0].mentions:
                headline = "{} uses {}, which is thread_local"
                yield Finding(
                    function.name, call.position, headline, _NOTE, mentions=name, needs_threads=True
                )


def _thread_local(module: IrModule) -> list[Data]:
    found = (item for item in module.data() if "thread_local" in item.text)
    return [item for item in found if item.variable.qualifiers.has("thread_local")]


def _look_up(function: Function, names: list[str]) -> None:
    """A function never changes threads, so it asks once."""
    out = function.writer("thread")
    for name in names:
        function.replace(f"@{name}", copy := out.name())
        out.add(f"{copy} = call ptr @{LOOK_UP}(ptr @{name}) nounwind willreturn memory(none)")
        # A constant expression cannot hold a local.
        stem = re.escape(copy.rpartition(".")[0])
        while found := re.search(rf"{_CONSTANT} \([^()]*{stem}\.[^()]*\)", function.text):
            function.text = function.text.replace(found[0], out.value(as_instruction(found[0])))
    if names:
        function.prepend(out)


def _describe(module: IrModule, item: Data) -> None:
    item.drop_debug_node()
    variable = item.variable
    variable = variable._replace(qualifiers=variable.qualifiers.without("thread_local"))
    if variable.keyword == "constant":
        variable = variable._replace(keyword="global")
    if item.is_definition and variable.keyword == "global":
        size, natural = module.layout.extent(variable.type)[:2]
        offset = max(_HEADER, natural)
        header = f"[4 x i64] [i64 {size}, i64 {variable.alignment or natural}, i64 {offset}, i64 0]"
        variable = variable._replace(
            type=Type(f"{{ [4 x i64], {variable.type} }}"),
            value=f"{{ {header}, {variable.type} {variable.value} }}",
            options=Attributes((*variable.options.without("align"), f"align {offset}")),
        )
    item.variable = variable
