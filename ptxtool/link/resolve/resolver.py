"""Walk from the kernels, taking in libraries as they are needed, until every name is bound."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from ptxtool.inputs import objects
from ptxtool.legalize.library_calls import LIBM, library_names
from ptxtool.link.files import Inputs
from ptxtool.link.job import PROGRAM, Job
from ptxtool.link.resolve import callbacks, provided, roots, tables
from ptxtool.link.resolve.binder import Binder
from ptxtool.link.resolve.program import Definition, Program, Unit
from ptxtool.link.resolve.symbols import SymbolTable
from ptxtool.link.resolve.walk import Walk
from ptxtool.prepare.preparer import Preparer
from ptxtool.prepare.summary import ALIAS, FUNCTION, KERNEL, Hook
from ptxtool.target.arch import Arch, Target, require_supported
from ptxtool.target.gpus import installed_architectures
lazy from ptxtool.devicelib import libraries
lazy from ptxtool.devicelib.libraries import startup_object


def default_targets(job: Job, inputs: Inputs, prepare: Preparer) -> list[Target]:
    table, known = _load(job, None, inputs, prepare), job.toolkit.architectures
    named = [unit.code.arch or Arch.named(unit.summary.arch) for unit in table.units]
    arch = max(filter(None, named), default=known[0])
    require_supported(arch, known)
    is_program = job.format in ("fatbin", PROGRAM) and table.winners.keys() & {"main", "_start"}
    if not is_program or any(unit.code.form == "cubin" for unit in table.units):
        return [Target(arch)]
    # A program is there to be run here, and the driver takes minutes to compile a large one.
    gpus = [Arch(number) for number in installed_architectures()]
    newer = [
        g for g in gpus if g in known and g.can_run(arch) and g.number // 10 > arch.number // 10
    ]
    return [Target(arch, real=len(newer) < max(1, len(gpus))), *map(Target, newer)]


def resolve(job: Job, target: Target, inputs: Inputs, prepare: Preparer) -> Program:
    return _Resolver(job, _load(job, target.arch, inputs, prepare)).program(target)


def _load(job: Job, arch: Arch | None, inputs: Inputs, prepare: Preparer) -> SymbolTable:
    table = SymbolTable(prepare, arch)
    table.add_inputs(inputs)
    entry = ("_start", "main") if job.format == PROGRAM else ()
    table.extract([*job.exports, *job.wanted, *(job.registered or ()), *entry])
    return table


class _Resolver:
    def __init__(self, job: Job, table: SymbolTable) -> None:
        self._job, self._table = job, table
        self._opened: set[Path] = set()
        self._asked_of_libdevice: set[str] = set()
        self._is_executable = self._start_up()
        self._binder = Binder(table, prefer_driver=job.offload, is_executable=self._is_executable)
        self._has_host = roots.has_host(table.units)
        self._is_plain_program = self._is_executable and not (self._has_host or job.exports)

    def _start_up(self) -> bool:
        winners = self._table.winners
        has_main = "main" in winners and winners["main"].symbol.kind in (FUNCTION, ALIAS)
        if has_main:
            self._table.extract(["_start"])
        if has_main and "_start" not in winners and self._job.start_files:
            self._table.load(objects.read(startup_object()).objects[0].code, ours=True)
        return has_main or "_start" in winners

    def program(self, target: Target) -> Program:
        live = self._close()
        if self._add_tables(live):
            live = self._close()
        if pairs := list(callbacks.miscalled(live)):
            names = self._named(function for _, function in pairs)
            self._table.load_generated(tables.as_code(callbacks.as_ir(pairs, names), names))
            live = self._close()
        is_started = self._is_executable or self._job.constructor_kernels
        host_names, lost_aliases = self._roots()
        if self._has_host:  # such as a template's variable, kept only because it is used
            used = (each for each in live if each.is_users and roots.is_nameable(each.symbol))
            host_names = {each: each.symbol.name for each in used} | host_names
        return Program(
            target,
            self._table.units,
            live,
            host_names,
            *(([], []) if is_started else self._hooks()),
            self._binder.missing,
            self._table.duplicates,
            lost_aliases,
            self._is_executable,
            self._is_plain_program,
            self._table.unused_members(),
        )

    def _roots(self) -> roots.Roots:
        demanded = [
            *self._job.exports,
            *(self._job.registered or ()),
            tables.KEEP_TABLE,
            callbacks.TABLE,
        ]
        return roots.find(self._table, demanded, for_a_host=self._has_host)

    def _close(self) -> dict[Definition, Definition | None]:
        """Walk from the roots until no library has more to give."""
        binder, live = self._binder, self._walk()
        while self._supply(list(binder.missing)) or binder.break_library_loops(live):
            live = self._walk()
        needs_driver = any(name in provided.DRIVER_FUNCTIONS for name in binder.missing)
        return self._walk(use_driver=True) if needs_driver else live

    def _walk(self, *, use_driver: bool = False) -> dict[Definition, Definition | None]:
        self._binder.start_again(use_driver=use_driver)
        sees_all_calls = self._is_plain_program and all(unit.is_ir for unit in self._table.units)
        walk = Walk(self._binder.bind, sees_all_calls=sees_all_calls)
        walk.start_at(sorted(self._roots().names, key=lambda d: d.symbol.kind != KERNEL))
        # Second, so that a chain in a message ends at a kernel whenever it can.
        constructors, destructors = self._hooks()
        wanted = filter(None, map(self._table.winners.get, (*self._job.wanted, "main")))
        rest = [*constructors, *destructors, *(each.behind_aliases().target for each in wanted)]
        walk.start_at(filter(None, rest)).clear_unused_slots()
        return walk.live

    def _supply(self, names: list[str]) -> bool:
        table = self._table
        if table.extract(library_names(n)[0] if n.startswith(LIBM) else n for n in names):
            return True
        names = [library_names(name)[1] if name.startswith(LIBM) else name for name in names]
        names = [name for name in names if not self._binder.is_the_drivers(name)]
        if self._job.default_libraries and names:
            self._offer_libraries(names)
        return table.extract(names, ours=True) | self._from_libdevice(names)

    def _offer_libraries(self, names: list[str]) -> None:
        extra: tuple[str, ...] = (
            libraries.FOR_PROGRAMS if self._job.failing_calls else libraries.SERVED
        )
        extra = extra if self._is_executable else ()
        paths = libraries.libraries_for(names, extra)
        if any(map(provided.IN_DEVICE_RUNTIME.match, names)):
            paths += filter(None, [self._job.toolkit.device_runtime])
        for path in paths:
            if path not in self._opened:
                self._opened.add(path)
                is_its = partial(libraries.is_provided_by, path, extra)
                self._table.offer(objects.read(path), ours=True, only=is_its)

    def _from_libdevice(self, names: list[str]) -> bool:
        """Preparing all of it would take longer than most links."""
        wanted = {name for name in names if name.startswith("__nv_")}
        if wanted := wanted - self._asked_of_libdevice - self._table.winners.keys():
            self._asked_of_libdevice |= wanted
            (code,) = objects.read(self._job.toolkit.libdevice).objects[0].code
            self._table.load([code._replace(only=tuple(sorted(wanted)))], ours=True)
        return bool(wanted)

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
            function = self._binder.look_up(hook.function, unit)
            if function and (not variable or self._table.is_linked(variable)):
                functions.append(function.behind_aliases().target or function)
        return functions

    def _named(self, functions: Iterable[Definition]) -> list[str]:
        """Names by which IR of the linker's own can reach them, even if they are static."""
        generated = self._binder.generated
        first = len(generated)
        generated.update({f"ptxtool.entry.{i}": f for i, f in enumerate(functions, first)})
        return list(generated)[first:]

    def _add_tables(self, live: Iterable[Definition]) -> bool:
        """True if the link needs any tables of the linker's own."""
        generated, named = self._binder.generated, self._named
        lines = []
        walkers = [
            d.unit for d in live if d.unit and tables.BOUNDS.intersection(d.symbol.addresses)
        ]
        if self._is_executable and walkers:
            needs = walkers[0].summary.needs
            as_arrays = any(needs[name].is_array for name in tables.BOUNDS & needs.keys())
            lines += tables.for_start_up_code(*map(named, self._hooks()), as_arrays=as_arrays)
        elif self._is_executable:
            lines += tables.kernels(*map(named, self._hooks()))
        elif self._job.constructor_kernels:
            lines += tables.for_loader(*map(named, self._hooks()))
        exported = (d for d, name in self._roots().names.items() if name in self._job.exports)
        lines += tables.keep_table(named(d for d in exported if d.symbol.kind == FUNCTION))
        if lines:
            self._table.load_generated(tables.as_code(lines, list(generated)))
        return bool(lines)
