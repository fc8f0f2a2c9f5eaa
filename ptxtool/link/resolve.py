"""Resolve: bind every name that a kernel reaches, taking in libraries as they are needed."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ptxtool.arch import Arch, Target, require_supported
from ptxtool.graphs import reach
from ptxtool.inputs import objects
from ptxtool.inputs.objects import Input
from ptxtool.legalize.library_calls import LIBM, library_names
from ptxtool.link import loader_tables, provided, roots
from ptxtool.link.job import PROGRAM, Job
from ptxtool.link.program import Definition, Program, Reference, Unit
from ptxtool.link.scan import Scanner
from ptxtool.link.summary import ALIAS, FUNCTION, KERNEL, LOCAL, Hook, Need
from ptxtool.link.symbols import SymbolTable


def default_target(job: Job, inputs: Sequence[tuple[Input, bool]], scanner: Scanner) -> Target:
    table = SymbolTable(scanner, None)
    table.add_inputs(inputs)
    table.extract(_entry_names(job))
    named = [unit.code.arch or Arch.named(unit.summary.arch) for unit in table.units]
    arch = max(filter(None, named), default=job.toolkit.architectures[0])
    require_supported(arch, job.toolkit.architectures)
    return Target(arch)


def _entry_names(job: Job) -> list[str]:
    asked_for = [*job.exports, *job.wanted, *(job.registered or ())]
    return [*asked_for, *(("_start", "main") if job.format == PROGRAM else ())]


def resolve(
    job: Job, target: Target, inputs: Sequence[tuple[Input, bool]], scanner: Scanner
) -> Program:
    table = SymbolTable(scanner, target.arch)
    table.add_inputs(inputs)
    table.extract(_entry_names(job))
    return _Resolver(job, table).program(target)


class _Resolver:
    def __init__(self, job: Job, table: SymbolTable) -> None:
        self._job, self._table = job, table
        self._opened: set[Path] = set()
        self._external: dict[str, Definition] = {}
        self._generated: dict[str, Definition] = {}  # how the linker's tables name their entries
        self._libdevice_only: set[tuple[Unit, str]] = set()
        self._missing: dict[str, list[Definition]] = {}
        self._lost_aliases: list[Definition] = []
        self._use_driver = False
        self._is_executable = self._start_up()
        self._has_host = roots.has_host(table.units)

    def _start_up(self) -> bool:
        winners = self._table.winners
        has_main = "main" in winners and winners["main"].symbol.kind in (FUNCTION, ALIAS)
        if has_main:
            self._table.extract(["_start"])
        if has_main and "_start" not in winners and self._job.start_files:
            from ptxtool.runtime.libraries import startup_object

            self._table.load(objects.read(startup_object()).objects[0].code, ours=True)
        return has_main or "_start" in winners

    def program(self, target: Target) -> Program:
        live = self._close()
        constructors, destructors = self._hooks()
        if self._generate(constructors, destructors, live):
            live = self._close()
        if self._is_executable or self._job.constructor_kernels:
            constructors, destructors = [], []
        host_names = self._host_names()
        if self._has_host:  # such as a template's variable, kept only because it is used
            named = (
                d for d in live if d.unit and not d.unit.is_ours and roots.is_nameable(d.symbol)
            )
            host_names = {d: d.symbol.name for d in named} | host_names
        return Program(
            target,
            self._table.units,
            live,
            host_names,
            constructors,
            destructors,
            self._missing,
            self._table.duplicates,
            self._lost_aliases,
            self._is_executable,
            self._table.unused_members(),
        )

    def _close(self) -> dict[Definition, Definition | None]:
        """Walk from the roots until no library has more to give."""
        while True:
            self._missing, self._use_driver = {}, False
            live = self._walk()
            if not (self._supply(list(self._missing)) or self._break_math_loops(live)):
                break
        if any(name in provided.DRIVER_FUNCTIONS for name in self._missing):
            self._missing, self._use_driver = {}, True
            live = self._walk()
        return live

    def _walk(self) -> dict[Definition, Definition | None]:
        constructors, destructors = self._hooks()
        kept = [self._table.winners.get(name) for name in (*self._job.wanted, "main")]
        kept = [self._behind_aliases(each).target for each in kept if each]
        first = sorted(self._host_names(), key=lambda each: each.symbol.kind != KERNEL)
        live = reach(first, self._bind)
        # Second, so that a chain in a message ends at a kernel whenever it can.
        rest = [each for each in (*constructors, *destructors, *kept) if each and each not in live]
        return live | reach(rest, lambda each: [t for t in self._bind(each) if t not in live])

    def _supply(self, names: list[str]) -> bool:
        table = self._table
        if table.extract(library_names(n)[0] if n.startswith(LIBM) else n for n in names):
            return True
        names = [library_names(name)[1] if name.startswith(LIBM) else name for name in names]
        names = [name for name in names if not self._driver_has(name)]
        libraries = [self._job.toolkit.libdevice] * any(n.startswith("__nv_") for n in names)
        if self._job.default_libraries and names:
            from ptxtool.runtime.libraries import libraries_for

            libraries += libraries_for(names)
        for path in libraries:
            if path not in self._opened:
                self._opened.add(path)
                table.offer(objects.read(path), ours=True)
        return table.extract(names, ours=True)

    def _break_math_loops(self, live: Iterable[Definition]) -> bool:
        """A user's sinf that is written with __builtin_sinf must not come to call itself."""
        before = len(self._libdevice_only)
        users = {(n, r.target) for d in live for n, r in d.uses.items() if n.startswith(LIBM)}
        for name, function in users:
            if function and function.unit and not function.unit.is_ours:
                inside = reach([function], Definition.targets)
                self._libdevice_only |= {
                    (d.unit, name) for d in inside if d.unit and name in d.uses
                }
        return len(self._libdevice_only) > before

    def _bind(self, definition: Definition) -> Iterable[Definition]:
        unit, symbol = definition.unit, definition.symbol
        definition.uses = {}
        if unit is None:
            return ()
        for name in (*symbol.calls, *symbol.addresses) if unit.is_ir else unit.summary.needs:
            if found := self._look_up(name, unit):
                definition.uses[name] = self._behind_aliases(found)
            elif unit.summary.needs.get(name, Need()).weak and not self._driver_has(name):
                definition.uses[name] = Reference(None)
            elif unit.is_ir or name not in provided.DRIVER_FUNCTIONS:
                self._missing.setdefault(name, []).append(definition)
        return definition.targets()

    def _driver_has(self, name: str) -> bool:
        """OpenMP's runtime refers to malloc weakly, and calls it without a test."""
        return self._job.offload and name in provided.DRIVER_FUNCTIONS

    def _look_up(self, name: str, unit: Unit) -> Definition | None:
        own = unit.definitions.get(name)
        if own and own.symbol.linkage == LOCAL:
            return own
        winners = self._table.winners
        if not own and name.startswith(("_ZL", "_ZN")) and name not in winners:
            # clang renames a static variable that the host uses, and may miss its earlier uses.
            renamed = (n for n in unit.definitions if n.startswith(f"{name}__static__"))
            name = next(renamed, name)
        if name in winners and (unit.is_ir or name not in provided.DRIVER_FUNCTIONS):
            return winners[name]
        if name.startswith(LIBM):
            in_libc, in_libdevice = library_names(name)
            mine = winners.get(in_libc)
            if mine and mine.unit and not mine.unit.is_ours:
                usable = (unit, name) not in self._libdevice_only
                return mine if usable else winners.get(in_libdevice)
            return None if self._table.is_offered(in_libc) else winners.get(in_libdevice)
        return self._generated.get(name) or self._from_the_driver(name, unit)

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

    def _behind_aliases(self, definition: Definition) -> Reference:
        offset = 0
        while definition.symbol.kind == ALIAS and definition.unit:
            # An alias stands for its own file's definition, even a weak one that lost its name.
            offset += definition.symbol.offset
            definition = definition.unit.definitions[definition.symbol.addresses[0]]
        return Reference(definition, offset)

    def _is_linked(self, definition: Definition) -> bool:
        symbol = definition.symbol
        return symbol.linkage == LOCAL or self._table.winners[symbol.name] is definition

    def _host_names(self) -> dict[Definition, str]:
        units, winners = self._table.units, self._table.winners
        candidates = [d for u in units for d in roots.of_unit(u, for_a_host=self._has_host)]
        demanded = [*self._job.exports, *(self._job.registered or ()), provided.KEEP_TABLE]
        demanded += [name for unit in units if not unit.is_ir for name in unit.summary.needs]
        asked_for = dict.fromkeys(winners[name] for name in demanded if name in winners)
        linked = [d for d in dict.fromkeys([*candidates, *asked_for]) if self._is_linked(d)]
        names = {d: d.symbol.name for d in linked if d.symbol.kind != ALIAS}
        self._lost_aliases = []
        for alias in (d for d in linked if d.symbol.kind == ALIAS):
            real, offset = self._behind_aliases(alias)
            assert real
            as_seen = real.symbol._replace(linkage=alias.symbol.linkage, hidden=alias.symbol.hidden)
            visible = roots.is_nameable(as_seen) and self._has_host
            if visible or real.symbol.kind == KERNEL or alias in asked_for:
                nameless = real not in names or real.symbol.linkage == LOCAL
                if (
                    nameless
                    and not offset
                    and names.get(real, real.symbol.name) == real.symbol.name
                ):
                    names[real] = alias.symbol.name
                else:
                    self._lost_aliases.append(alias)
        return names

    def _hooks(self) -> tuple[list[Definition], list[Definition]]:
        units = self._table.units
        return (
            self._in_order((hook, u) for u in units for hook in u.summary.constructors),
            self._in_order((hook, u) for u in units for hook in u.summary.destructors),
        )

    def _in_order(self, hooks: Iterable[tuple[Hook, Unit]]) -> list[Definition]:
        functions = []
        for hook, unit in sorted(hooks, key=lambda pair: pair[0].priority):
            variable = unit.definitions.get(hook.variable)
            function = self._look_up(hook.function, unit)
            if function and (not variable or self._is_linked(variable)):
                functions.append(self._behind_aliases(function).target or function)
        return functions

    def _generate(
        self,
        constructors: list[Definition],
        destructors: list[Definition],
        live: Iterable[Definition],
    ) -> bool:
        """Add the linker's own tables, if any are needed."""

        def named(functions: Iterable[Definition]) -> list[str]:
            first = len(self._generated)
            self._generated |= {f"ptxtool.entry.{i}": f for i, f in enumerate(functions, first)}
            return list(self._generated)[first:]

        lines = []
        mentioned = {name for each in live for name in each.symbol.addresses}
        if mentioned.intersection(provided.TABLE_BOUNDS) and self._is_executable:
            lines += provided.tables(named(constructors), named(destructors))
        elif self._is_executable:
            lines += provided.kernels(named(constructors), named(destructors))
        elif self._job.constructor_kernels:
            lines += loader_tables.for_loader(named(constructors), named(destructors))
        exported = (d for d, name in self._host_names().items() if name in self._job.exports)
        lines += provided.keep_table(named(d for d in exported if d.symbol.kind == FUNCTION))
        if lines:
            self._table.load_generated(provided.as_code(lines, list(self._generated)))
        return bool(lines)
