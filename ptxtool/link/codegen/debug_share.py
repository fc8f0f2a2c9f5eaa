"""A slice's share of its input's full debug information.

A compile unit lists the types and variables of its whole file. With those lists, each partition
would describe them all.
"""

from collections.abc import Callable

from ptxtool.ir.metadata import Metadata
from ptxtool.ir.module import IrModule

_LISTS = ("enums", "retainedTypes", "globals")


def of(part: IrModule, whole: IrModule, *, with_the_rest: bool) -> Metadata:
    """`with_the_rest` adds what no definition leads to, such as constants."""
    nodes = whole.metadata
    own = {option.removeprefix("!dbg ") for _, each in part.variables() for option in each.options}
    elsewhere = _used(whole, nodes, lambda _: False).texts if with_the_rest else nodes.texts

    def is_kept(node: str) -> bool:
        # A debugger that met a variable of another partition would call the real one optimised out.
        expression = nodes[node].get("expr") if node not in elsewhere else None
        return node in own or expression == "" or "stack_value" in (expression or "")

    return _used(part, nodes, is_kept)


def _used(module: IrModule, nodes: Metadata, is_kept: Callable[[str], bool]) -> Metadata:
    units = {}
    for reference, unit in nodes.units():
        kept = {name: [*filter(is_kept, nodes.items(unit.get(name)))] for name in _LISTS}
        lists = {name: f"!{{{', '.join(each)}}}" if each else "" for name, each in kept.items()}
        units[reference] = str(unit.changed(**lists))
    return nodes.used_by((item.text for item in module.globals.values()), units)
