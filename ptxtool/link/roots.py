"""What is kept although no kernel uses it, because something outside looks it up by name."""

from collections.abc import Iterable, Iterator

from ptxtool.ir.module import SHARED
from ptxtool.link.program import Definition, Unit
from ptxtool.link.summary import ALIAS, KERNEL, LOCAL, VARIABLE, Symbol

_COMPILER_MADE = ("_ZT", "_ZG", "_ZZ")  # vtables, type information, guards, static locals
_START_UP_KERNELS = {"_begin", "_start", "_end"}


def is_nameable(symbol: Symbol) -> bool:
    """Whether a host program could ask for this variable."""
    return (
        symbol.kind == VARIABLE
        and symbol.space != SHARED
        and symbol.linkage != LOCAL
        and (symbol.for_the_host or not symbol.hidden)
        and not symbol.name.startswith(_COMPILER_MADE)
    )


def has_host(units: Iterable[Unit]) -> bool:
    """A program's only kernels are its start-up code, and no host code knows its variables."""
    kernels = {s.name for unit in units for s in unit.summary.symbols if s.kind == KERNEL}
    return "_start" not in kernels or not kernels <= _START_UP_KERNELS


def of_unit(unit: Unit, *, for_a_host: bool) -> Iterator[Definition]:
    """Aliases come too: whether one is a root depends on what it stands for."""
    for definition in unit.definitions.values():
        symbol = definition.symbol
        is_public_alias = symbol.kind == ALIAS and symbol.linkage != LOCAL
        is_kept_data = is_nameable(symbol) and (symbol.for_the_host or not symbol.discardable)
        is_users = not unit.is_ours and (is_public_alias or (for_a_host and is_kept_data))
        if symbol.kind == KERNEL or symbol.used or not unit.is_ir or is_users:
            yield definition
