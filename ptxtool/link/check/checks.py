"""Every reason to refuse a link that is known before code is generated."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from ptxtool.legalize.calls import prototypes
from ptxtool.legalize.finding import Finding
from ptxtool.legalize.memory import thread_local
from ptxtool.legalize.symbols import names
from ptxtool.link.job import PROGRAM, Job
from ptxtool.link.resolve.program import Definition, Program, addressed_by
from ptxtool.prepare.summary import KERNEL, VARIABLE
from ptxtool.support.errors import LinkRefused, message
from ptxtool.support.graphs import reach
from ptxtool.target.arch import Arch
from ptxtool.workers.pool import Workers
lazy from ptxtool.link.check.llvm_options import check_llvm_options
lazy from ptxtool.link.check.report import Report

if TYPE_CHECKING:
    from ptxtool.link.check.report import Report

NOT_A_PROGRAM = (
    "no input defines main, and a name without a known suffix asks for a program; "
    "for kernels, end it in .ptx, .cubin or .fatbin, and for a library in .bc or .ll"
)


def check(job: Job, programs: Sequence[Program], workers: Workers) -> None:
    if job.format not in ("ptx", "cubin"):
        job.toolkit.program("fatbinary")  # refuses now, and not after the slow part
    if job.llvm_options:
        check_llvm_options(job.llvm_options, workers)
    problems = [text for each in programs for text in _Checker(job, each).problems()]
    if problems:
        undefined = (name for each in programs for name in each.undefined)
        raise LinkRefused(*dict.fromkeys(problems), undefined=undefined)


class _Checker:
    def __init__(self, job: Job, program: Program) -> None:
        self._job, self._program = job, program

    @cached_property
    def _report(self) -> Report:
        return Report(self._job, self._program)

    def problems(self) -> Iterator[str]:
        job, program = self._job, self._program
        if job.format == PROGRAM and not program.is_executable:
            yield message(f"cannot write {job.output}", NOT_A_PROGRAM)
        for unit in program.units:
            if unit.code.form == "cubin" and job.format == "ptx":
                headline = f"{unit.code.name} holds machine code, which cannot become PTX"
                yield message(headline, "write a .cubin or a .fatbin")
        for name, definitions in program.duplicates.items():
            yield self._report.duplicate(name, definitions)
        for name, users in program.undefined.items():
            # nvlink knows more of the driver's symbols than we do, and checks its own inputs.
            is_ours_to_say = any(user.is_ir for user in users) or job.format == "ptx"
            if is_ours_to_say and name != thread_local.LOOK_UP:  # which a finding explains
                yield self._report.undefined(name, users)
        yield from self._names()
        yield from self._calls()
        yield from self._conventions()
        yield from self._findings()
        yield from self._managed()
        yield from self._architectures()
        for destructor in program.destructors:
            yield self._report.unstarted("destructor", destructor)

    def _names(self) -> Iterator[str]:
        program, exports = self._program, self._job.exports
        lost = {alias.symbol.name: alias for alias in program.lost_aliases}
        for name in exports:
            if name not in lost and name not in program.host_names.values():
                yield self._report.unknown_export(name)
        found = {*lost, *program.host_names.values()}
        for name in self._job.registered or ():
            if name not in found:
                yield self._report.unknown_registered(name)
        for name, alias in lost.items():
            real = alias.unit and alias.unit.definitions[alias.symbol.addresses[0]]
            if name in exports or (real and real.symbol.kind == KERNEL):
                yield self._report.second_name(alias)
        for definition, name in program.host_names.items():
            demanded = definition.symbol.kind == KERNEL or name in exports
            if demanded and not names.can_spell(name):
                yield self._report.unspellable(definition, name)

    def _calls(self) -> Iterator[str]:
        for caller in self._program.live:
            for name, shapes in caller.symbol.call_shapes.items():
                callee = caller.uses[name].target if name in caller.uses else None
                if callee and callee.symbol.kind in (KERNEL, VARIABLE):
                    yield self._report.not_callable(caller, name, callee)
                elif callee and callee.symbol.shape and self._job.check_prototypes:
                    for shape in shapes:
                        own = callee.symbol.shape
                        if shape != own and not prototypes.can_adapt(shape, own):
                            yield self._report.mismatch(caller, name, shape, callee)

    def _conventions(self) -> Iterator[str]:
        """A direct call shows a mismatch by its shape, and a virtual one does not."""
        live, units = self._program.live, self._program.units
        in_place = {name: unit for unit in units for name in unit.summary.classes_in_place}
        taken = addressed_by(live if in_place else ())
        for each in (each for each in live if each in taken or each.symbol.calls_indirectly):
            for name in filter(in_place.__contains__, each.symbol.copied_classes):
                yield self._report.two_conventions(each, name, in_place[name].code.name)

    @cached_property
    def _always_reached(self) -> dict[Definition, Definition | None]:
        """Code that asks for the architecture may guard what it uses. The back end tells."""
        live = self._program.live
        starts = [each for each, user in live.items() if not user]
        found = reach(starts, lambda each: () if each.symbol.asks_for_arch else each.targets())
        return {each: user for each, user in found.items() if not each.symbol.asks_for_arch}

    def _findings(self) -> Iterator[str]:
        number = self._program.target.arch.number
        for unit in self._program.units:
            for finding in map(Finding._make, unit.summary.findings):
                definition = unit.definitions.get(finding.symbol)
                if not definition or definition not in self._program.live:
                    continue
                is_checked = self._job.check_layout and self._is_shared_with_the_host(definition)
                if finding.only_if_shared and not is_checked:
                    continue
                if finding.needs_threads and self._has_thread_storage:
                    continue
                fixed_by = finding.fixed_by_arch
                if not fixed_by or (number < fixed_by and definition in self._always_reached):
                    yield self._report.finding(definition, finding)

    @cached_property
    def _has_thread_storage(self) -> bool:
        program = self._program
        starts = (each for each in program.live if each.symbol.name == "_start")
        has_library = thread_local.LOOK_UP not in program.undefined
        return (
            program.is_plain_program and has_library and not any(each.is_users for each in starts)
        )

    def _is_shared_with_the_host(self, definition: Definition) -> bool:
        program, symbol = self._program, definition.symbol
        is_for_it = symbol.kind == KERNEL or symbol.for_the_host or symbol.name in self._job.exports
        return is_for_it and definition in program.host_names and not program.is_executable

    def _managed(self) -> Iterator[str]:
        job, program = self._job, self._program
        for found in program.live if job.offload and not job.registers_managed else ():
            if found.symbol.managed:
                note = "clang registers none with CUDA's runtime; compile with ptxtool-nvcc"
                headline = "an offload build cannot have __managed__ variable {}"
                yield self._report.finding(found, Finding(found.symbol.name, 0, headline, note))

    def _architectures(self) -> Iterator[str]:
        arch = self._program.target.arch
        built = {each: each.symbol.arch for each in self._program.live if each.unit}
        built |= {each: each.unit.summary.arch for each in built if each.unit and not each.is_ir}
        too_new = {n for n in set(built.values()) if (a := Arch.named(n)) and not arch.can_run(a)}
        reported = set()
        for unit in self._program.units:
            if unit.code.arch and arch.can_run(unit.code.arch) and not unit.code.suits(arch):
                yield self._report.other_generation(unit.code.name, unit.code.arch)
        for definition, name in built.items() if too_new else ():
            is_certain = definition in self._always_reached or not self._program.live[definition]
            if name in too_new and definition.unit not in reported and is_certain:
                reported.add(definition.unit)
                yield self._report.too_new(definition, name)
