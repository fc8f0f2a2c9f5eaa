"""What is kept although no kernel uses it, because something outside looks it up by name."""

from collections.abc import Iterator

from ptxtool.ir.module import SHARED
from ptxtool.link.program import Definition, Unit
from ptxtool.link.summary import ALIAS, KERNEL, LOCAL, VARIABLE, Symbol

_COMPILER_MADE = ("_ZT", "_ZG", "_ZZ")  # vtables, type information, guards, static locals


def is_nameable(symbol: Symbol) -> bool:
    """Whether a host program could ask for this variable."""
    return (
        symbol.kind == VARIABLE
        and symbol.space != SHARED
        and symbol.linkage != LOCAL
        and (symbol.for_the_host or not symbol.hidden)
        and not symbol.name.startswith(_COMPILER_MADE)
    )


def of_unit(unit: Unit, *, is_executable: bool) -> Iterator[Definition]:
    """Aliases come too: whether one is a root depends on what it stands for."""
    for definition in unit.definitions.values():
        symbol = definition.symbol
        if symbol.kind == KERNEL or symbol.used or not unit.is_ir:
            yield definition
        elif symbol.kind == ALIAS and symbol.linkage != LOCAL and not unit.is_ours:
            yield definition
        elif is_nameable(symbol) and not (is_executable or unit.is_ours):
            if symbol.for_the_host or not symbol.discardable:
                yield definition
