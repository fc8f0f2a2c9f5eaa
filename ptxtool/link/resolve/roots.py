"""What is kept although no kernel uses it, because something outside looks it up by name."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from ptxtool.ir.types import SHARED
from ptxtool.link.resolve.program import Definition, Unit
from ptxtool.link.resolve.symbols import SymbolTable
from ptxtool.prepare.summary import ALIAS, KERNEL, LOCAL, VARIABLE, Symbol

_COMPILER_MADE = ("_ZT", "_ZG", "_ZZ")  # vtables, type information, guards, static locals
_START_UP_KERNELS = {"_begin", "_start", "_end"}


class Roots(NamedTuple):
    names: dict[Definition, str]
    lost_aliases: list[Definition]  # second names, which PTX cannot have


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


def find(table: SymbolTable, demanded: Iterable[str], *, for_a_host: bool) -> Roots:
    by_machine_code = (n for unit in table.units if not unit.is_ir for n in unit.summary.needs)
    asked_for = dict.fromkeys(filter(None, map(table.winners.get, (*demanded, *by_machine_code))))
    candidates = (each for unit in table.units for each in _of_unit(unit, for_a_host))
    linked = list(filter(table.is_linked, dict.fromkeys([*candidates, *asked_for])))
    roots = Roots({each: each.symbol.name for each in linked if each.symbol.kind != ALIAS}, [])
    named_by_alias = set()
    for alias in (each for each in linked if each.symbol.kind == ALIAS):
        real, offset = alias.behind_aliases()
        assert real
        seen = real.symbol._replace(linkage=alias.symbol.linkage, hidden=alias.symbol.hidden)
        if not (seen.kind == KERNEL or alias in asked_for or (for_a_host and is_nameable(seen))):
            continue
        has_a_name = real in roots.names and real.symbol.linkage != LOCAL
        if offset or has_a_name or real in named_by_alias:
            roots.lost_aliases.append(alias)
        else:
            roots.names[real] = alias.symbol.name
            named_by_alias.add(real)
    return roots


@cache  # each walk asks
def _of_unit(unit: Unit, for_a_host: bool) -> list[Definition]:
    """Aliases come too: whether one is a root depends on what it stands for."""
    found = []
    for definition in unit.definitions.values():
        symbol = definition.symbol
        is_public_alias = symbol.kind == ALIAS and symbol.linkage != LOCAL
        is_kept_data = is_nameable(symbol) and (symbol.for_the_host or not symbol.discardable)
        # Start-up code makes a variable protected for its loader to fill.
        is_looked_up = is_kept_data and (for_a_host or symbol.protected)
        is_users = not unit.is_ours and (is_public_alias or is_looked_up)
        if symbol.kind == KERNEL or symbol.used or not unit.is_ir or is_users:
            found.append(definition)
    return found
