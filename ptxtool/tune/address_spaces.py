"""Tell a function that was not inlined which memory its pointers are in, if all its callers agree.
An access that may be to any memory is slower, and none is merged with its neighbour."""

from collections import defaultdict

from ptxtool.ir.function import Function
from ptxtool.ir.module import IrModule
from ptxtool.ir.pointers import spaces_of
from ptxtool.ir.types import GENERIC, GLOBAL_SPACE, LOCAL, SHARED, Type
from ptxtool.support.graphs import components


def specialise(module: IrModule) -> None:
    functions = {each.name: each for each in module.functions()}
    private = {name for name, each in functions.items() if each.is_local and not each.is_kernel}
    if not private:
        return
    mentions = {name: each.mentions for name, each in functions.items()}
    private -= {name for each in mentions.values() for name, is_called in each if not is_called}
    private -= {name for each in module.data() for name in each.variable.mentions}
    callees = {n: [c for c, _ in dict.fromkeys(m) if c in private] for n, m in mentions.items()}
    passed: dict[tuple[str, int], set[int]] = defaultdict(set)
    for group in reversed(list(components(list(functions), callees.__getitem__))):
        for name in group:
            if name in private and len(group) == 1 and name not in callees[name]:
                _declare_spaces(functions[name], passed)
            for call in functions[name].calls(callees[name]):
                for number, each in enumerate(call.arguments):
                    is_plain = each.type == "ptr" and not each.by_value
                    spaces = spaces_of(each, functions[name]) if is_plain else {GENERIC}
                    passed[call.function, number] |= spaces


def _declare_spaces(function: Function, passed: dict[tuple[str, int], set[int]]) -> None:
    out = function.writer("space")
    for number, parameter in enumerate(function.signature.parameters):
        spaces = passed[function.name, number]
        if parameter.type == "ptr" and spaces in ({GLOBAL_SPACE}, {SHARED}, {LOCAL}):
            own = Type.pointer(*spaces)
            within = out.value(f"addrspacecast {parameter.plain} to {own}")
            function.replace(parameter.value, out.value(f"addrspacecast {own} {within} to ptr"))
    function.prepend(out)
