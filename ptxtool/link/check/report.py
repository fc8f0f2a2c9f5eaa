"""The wording of each refusal: what is wrong, where, how a kernel gets there, and what to do."""

import re
from collections.abc import Iterator, Sequence

from ptxtool.devicelib.libraries import FOR_PROGRAMS, library_of, unavailable_reason
from ptxtool.legalize import marks
from ptxtool.legalize.calls import exceptions
from ptxtool.legalize.finding import Finding
from ptxtool.legalize.library_calls import LIBM, library_names
from ptxtool.link.check.explain import Explainer, input_name, shown
from ptxtool.link.job import Job
from ptxtool.link.resolve.program import Definition, Program
from ptxtool.prepare.summary import KERNEL
from ptxtool.support.demangle import demangle
from ptxtool.support.errors import message
from ptxtool.support.graphs import reach

_MAX_LISTED = 8


def _bare(name: str) -> str:
    return demangle(name).partition("(")[0]


def _listed(items: Sequence[str]) -> str:
    more = len(items) - _MAX_LISTED
    return ", ".join(items[:_MAX_LISTED]) + f" and {more} more" * (more > 0)


class Report:
    def __init__(self, job: Job, program: Program) -> None:
        self._job, self._program = job, program
        self.explain = Explainer(program)

    def duplicate(self, name: str, definitions: Sequence[Definition]) -> str:
        return message(
            f"duplicate symbol: {demangle(name)}",
            *(f"{self.explain.place(each)}: defined in {input_name(each)}" for each in definitions),
            "note: keep one definition, or make the others static, inline or weak",
        )

    def undefined(self, name: str, users: Sequence[Definition]) -> str:
        inputs = list(dict.fromkeys(map(input_name, users)))
        wanted = library_names(name)[1] if name.startswith(LIBM) else name
        return message(
            f"undefined symbol: {demangle(wanted)}",
            *self.explain.use(users[0], name),
            f"needed by {_listed(inputs)}",
            *(f"note: {note}" for note in dict.fromkeys(self._notes(wanted))),
        )

    def _notes(self, name: str) -> Iterator[str]:
        if exceptions.THROWING.fullmatch(name):
            yield exceptions.NOTE
        elif name.startswith(("__atomic_", "__sync_")):
            yield (
                "no instruction does this atomic operation: the object must have 1, 2, 4 or 8"
                " bytes (16, or 128 bits, from sm_90) and be aligned to its size"
            )
        elif not self._job.default_libraries and library_of(name, FOR_PROGRAMS):
            yield "the default library has it, but -nostdlib or --sysroot left that out"
        elif reason := unavailable_reason(name, in_a_program=self._program.is_executable):
            yield reason
        else:
            yield from self._near_misses(name)

    def _near_misses(self, name: str) -> Iterator[str]:
        bare = _bare(name)
        units = (unit for unit in self._program.units if not unit.is_ours)
        defined = [(own, unit.code) for unit in units for own in unit.definitions]
        # A constructor or destructor has two symbols of one signature, and one calls the other.
        twin = re.sub(r"([CD])2(?=[EI])", r"\g<1>1", name)
        if where := next((code.name for own, code in defined if own == twin != name), ""):
            yield (
                f"clang left its body out of the device code of {where}; put its definition, or the"
                " #include of its header, between '#pragma omp begin declare target' and 'end"
                " declare target'"
            )
            return
        for own, code in (*defined, *self._program.unused_members.items()):
            where = code.name
            if own == name:
                yield f"{where} defines it as static"
            elif bare.rpartition("::")[2] in own and _bare(own) == bare:
                if own == bare:
                    yield f"{where} defines '{own}' with C linkage; declare it extern \"C\""
                elif name == bare:
                    yield f"{where} defines '{demangle(own)}' in C++; define it extern \"C\""
                else:
                    yield f"{where} defines '{demangle(own)}', with other parameters"

    def unknown_export(self, name: str) -> str:
        notes = (f"note: {note}" for note in self._near_misses(name))
        return message(f"undefined symbol: {demangle(name)}", "asked for by --export", *notes)

    def unknown_registered(self, name: str) -> str:
        return message(
            f"the host registers {demangle(name)}, which no device code defines",
            "note: __CUDA_ARCH__ must not decide whether a kernel or variable exists, or its type",
        )

    def other_generation(self, name: str, built_for: object) -> str:
        arch = self._program.target.arch
        return message(
            f"{name} holds machine code for {built_for}, which {arch} cannot run",
            f"note: compile it for {arch} as well, or to bitcode (clang's -foffload-lto)",
        )

    def second_name(self, alias: Definition) -> str:
        return message(
            f"{shown(alias)} in {input_name(alias)} is an alias of"
            f" {demangle(alias.symbol.addresses[0])}, so the host could not find it",
            "note: PTX gives a kernel or variable one name; use that one, or make it static",
        )

    def unspellable(self, definition: Definition, name: str) -> str:
        what = "kernel" if definition.symbol.kind == KERNEL else "exported symbol"
        return message(
            f"PTX cannot have '{name}' as the name of a {what}",
            f"{self.explain.place(definition)}: defined in {input_name(definition)}",
            "note: the host looks it up by name, so rename it in the source: PTX takes ASCII",
            "letters, digits, _ and $, and reserves a few names such as WARP_SZ",
        )

    def not_callable(self, caller: Definition, name: str, callee: Definition) -> str:
        if callee.symbol.kind == KERNEL:
            headline = f"{shown(callee)} is called like a function"
            note = "note: a kernel can only be launched; move its body to a function, and call that"
        else:
            headline = f"{shown(callee)} is called, but {input_name(callee)} defines a variable"
            note = "note: declare it in one header that both files include"
        return message(headline, *self.explain.use(caller, name), note)

    def two_conventions(self, function: Definition, name: str, other: str) -> str:
        return message(
            f"{input_name(function)} passes {name} as a copy of its bytes, and {other} in place",
            *self.explain.inside(function),
            f"note: {marks.WAY_OUT}",
        )

    def mismatch(self, caller: Definition, name: str, shape: str, callee: Definition) -> str:
        units = [each.unit for each in (caller, callee) if each.unit]
        in_place = any(unit.summary.classes_in_place for unit in units)
        as_bytes = in_place and shape.count("bytes") != callee.symbol.shape.count("bytes")
        return message(
            f"call does not match the definition of {shown(callee)}",
            *self.explain.use(caller, name),
            f"{input_name(caller)} calls it as {shape}",
            f"{input_name(callee)} defines it as {callee.symbol.shape}",
            f"note: one of them passes a C++ object as a copy of its bytes; {marks.WAY_OUT}"
            if as_bytes
            else "note: declare it in one header that both files include",
        )

    def finding(self, definition: Definition, finding: Finding) -> str:
        headline = finding.headline.format(shown(definition), demangle(finding.mentions))
        if finding.fixed_by_arch:
            arch = self._program.target.arch
            headline += f" needs sm_{finding.fixed_by_arch}, and this link is for {arch}"
        lines = self.explain.inside(definition, finding.position)
        return message(headline, *lines, f"note: {finding.note}")

    def too_new(self, definition: Definition, built_for: str) -> str:
        arch = self._program.target.arch
        return message(
            f"{shown(definition)} in {input_name(definition)} was compiled for {built_for},"
            f" and this link is for {arch}",
            *self.explain.inside(definition),
            f"note: compile it for {arch} as well, or link for {built_for}",
        )

    def unstarted(
        self, role: str, function: Definition, registered: Sequence[Definition] = ()
    ) -> str:
        """`registered` are a destructor and its object, if a constructor is left with those."""
        inside = reach([function], lambda each: filter(_is_compiler_made, each.targets()))
        touched = list(dict.fromkeys(t for each in inside for t in each.targets() if t.is_users))
        touched = [each for each in touched if not _is_compiler_made(each)]
        variables = [each for each in touched if not (each.symbol.is_code or each.symbol.constant)]
        what = f"{role} {shown(function)}"
        if registered:
            role, destructor = "destructor", registered[0]
            owners = _listed([*map(shown, registered[1:] or variables)])
            named = "" if _is_compiler_made(destructor) else f" {shown(destructor)}"
            what = f"the destructor{named} of {owners}"
        elif _is_compiler_made(function) and variables:
            what = f"the initialisation of {_listed([*map(shown, variables)])}"
        cause = "it cannot be worked out at link time, and " * (role == "constructor")
        others = [shown(each) for each in touched if shown(each) not in what]
        return message(
            f"{what} in {input_name(function)} would never run",
            *([] if _is_compiler_made(function) else self.explain.inside(function)),
            f"it uses {_listed(others)}" if others and not registered else "",
            f"note: {cause}loading a module runs no code;",
            "use constant initial values, or do the work in a kernel that the host launches",
        )


def _is_compiler_made(definition: Definition) -> bool:
    return definition.symbol.name.startswith(
        ("_GLOBAL__", "__cxx_global_", "__dtor_", "_ZGV", ".str")
    )
