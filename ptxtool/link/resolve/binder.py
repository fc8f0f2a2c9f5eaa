"""Bind each name that a definition uses to the definition that it stands for."""

from collections.abc import Iterable

from ptxtool.legalize.library_calls import LIBM, library_names
from ptxtool.link.resolve import provided
from ptxtool.link.resolve.program import Definition, Reference, Unit
from ptxtool.link.resolve.symbols import SymbolTable
from ptxtool.prepare.summary import LOCAL, Need
from ptxtool.support.graphs import reach


class Binder:
    def __init__(self, table: SymbolTable, *, prefer_driver: bool, is_executable: bool) -> None:
        self._table, self._prefer_driver = table, prefer_driver
        self._is_executable = is_executable
        self._external: dict[str, Definition] = {}
        self._libdevice_only: set[tuple[Unit, str]] = set()
        self.generated: dict[str, Definition] = {}  # how the linker's tables name their entries
        self.missing: dict[str, list[Definition]] = {}  # with their users
        self._use_driver = False

    def start_again(self, *, use_driver: bool = False) -> None:
        """The driver's functions come last, once no library has them."""
        self.missing, self._use_driver = {}, use_driver

    def bind(self, definition: Definition) -> list[Definition]:
        unit, symbol = definition.unit, definition.symbol
        definition.uses = {}
        if unit is None:
            return []
        for name in (*symbol.calls, *symbol.addresses) if unit.is_ir else unit.summary.needs:
            if found := self.look_up(name, unit):
                definition.uses[name] = found.behind_aliases()
            elif unit.summary.needs.get(name, Need()).weak and not self.is_the_drivers(name):
                definition.uses[name] = Reference(None)
            elif unit.is_ir or name not in provided.DRIVER_FUNCTIONS:
                self.missing.setdefault(name, []).append(definition)
        return definition.targets()

    def is_the_drivers(self, name: str) -> bool:
        """Even for a weak reference: OpenMP's runtime calls its weak malloc without a test."""
        return self._prefer_driver and name in provided.DRIVER_FUNCTIONS

    def look_up(self, name: str, unit: Unit) -> Definition | None:
        own, winners = unit.definitions.get(name), self._table.winners
        if own and (
            own.symbol.linkage == LOCAL or (self._is_executable and own.is_librarys_replica)
        ):
            return own
        if not own and name.startswith(("_ZL", "_ZN")) and name not in winners:
            # clang renames a static variable that the host uses, and may miss its earlier uses.
            renamed = (n for n in unit.definitions if n.startswith(f"{name}__static__"))
            name = next(renamed, name)
        if name in winners and (unit.is_ir or name not in provided.DRIVER_FUNCTIONS):
            return winners[name]
        if name.startswith(LIBM):
            return self._for_a_repair(name, unit)
        return self.generated.get(name) or self._from_the_driver(name, unit)

    def _for_a_repair(self, name: str, unit: Unit) -> Definition | None:
        in_libc, in_libdevice = library_names(name)
        users, fallback = self._table.winners.get(in_libc), self._table.winners.get(in_libdevice)
        if users and users.is_users:
            return fallback if (unit, name) in self._libdevice_only else users
        return None if self._table.is_offered(in_libc) else fallback

    def _from_the_driver(self, name: str, unit: Unit) -> Definition | None:
        short = name.removeprefix(provided.DRIVER_PREFIX)
        if short in provided.DRIVER_FUNCTIONS and (short != name or self._use_driver):
            symbol = provided.DRIVER_FUNCTIONS[short]
        elif unit.summary.needs.get(name, Need()).dynamic_shared_alignment:
            needs = (each.summary.needs.get(name, Need()) for each in self._table.units)
            symbol = provided.dynamic_shared(name, max(n.dynamic_shared_alignment for n in needs))
        else:
            return None
        return self._external.setdefault(symbol.declaration + short, Definition(symbol))

    def break_library_loops(self, live: Iterable[Definition]) -> bool:
        """A user's sinf that is written with __builtin_sinf must not come to call itself.
        True if a binding has to change."""
        before = len(self._libdevice_only)
        calls = {(n, r.target) for d in live for n, r in d.uses.items() if n.startswith(LIBM)}
        for name, function in calls:
            if function and function.is_users:
                inside = (d.unit for d in reach([function], Definition.targets) if name in d.uses)
                self._libdevice_only |= {(unit, name) for unit in inside if unit}
        return len(self._libdevice_only) > before
