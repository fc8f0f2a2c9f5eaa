"""Turn what LLVM, ptxas and nvlink say when they stop into messages about the user's source."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn
from urllib.parse import unquote as percent_decode

from ptxtool.formats.ptx.statements import IDENTIFIER
from ptxtool.ir.types import CONSTANT, SHARED
from ptxtool.legalize.symbols.names import DISGUISE
from ptxtool.link.check.explain import shown
from ptxtool.link.check.report import Report
from ptxtool.link.codegen.backend import compile_partition
from ptxtool.link.codegen.reproducer import write_reproducer
from ptxtool.link.job import Job
from ptxtool.link.resolve.program import Definition, Program
from ptxtool.link.split.plan import Part, task_for
from ptxtool.link.split.tasks import PTX_ONLY, Compiled
from ptxtool.support.demangle import demangle
from ptxtool.support.errors import InputError, InternalError, message
from ptxtool.support.graphs import reach
from ptxtool.target.arch import Arch
from ptxtool.toolkit import nvidia
from ptxtool.workers.pool import Crash, Workers

_LIMITS = {
    "shared data": (SHARED, "more needs dynamic shared memory, which the host asks for at launch"),
    "constant data": (CONSTANT, "keep large tables in global memory, as plain const arrays"),
    "parameter space": (None, "pass a pointer to the data instead"),
}
_OVER_LIMIT = re.compile(r"uses too much (?:global )?(\w+ \w+) \((\w+) bytes, (\w+) max\)")
_NEEDS_NEWER_GPU = re.compile(r"Cannot select: intrinsic %(\S+)")
_USERS_FAULT = re.compile(
    r"^error: (?:\S+: in function .*?: )?(.*(?:constraint|inline asm|unsupported cmpxchg"
    r"|unsupported atomic|dontcall|requires|Requires).*)|LLVM ERROR: (.*(?:[Rr]equires|only "
    r"supported|not supported on|does not support).*)",
    re.M,
)


def raise_for(job: Job, results: Sequence[tuple[Part, object]], workers: Workers) -> NoReturn:
    problems: list[str] = []
    for part, result in results:
        translator = Translator(job, part.program)
        if isinstance(result, Crash):
            problems.append(translator.crash(part, result, workers))
        elif isinstance(result, Compiled) and result.unevaluated:
            problems += translator.unevaluated(result.unevaluated)
        elif isinstance(result, Compiled) and result.failed:
            source = part.units[0].code.name if part.recipe.ptx_digest else ""
            problems += translator.tool_errors(result.ptxas_log, result.ptx, source)
    raise InputError(*dict.fromkeys(problems))


class Translator:
    def __init__(self, job: Job, program: Program) -> None:
        self._job, self._program = job, program
        self._report = Report(job, program)
        self._by_name = {each.name: each for each in program.live}

    def _find(self, name: str) -> Definition | None:
        return self._by_name.get(name.removesuffix(DISGUISE))

    def _chain(self, function: Definition | None, place: str = "") -> list[str]:
        return self._report.explain.inside(function, place=place) if function else [place]

    def unevaluated(self, names: Sequence[str]) -> list[str]:
        function = self._find(names[0]) or self._program.constructors[0]
        registered = [*filter(None, map(self._find, names[1:]))]
        return [self._report.unstarted("constructor", function, registered)]

    def tool_errors(self, log: str, ptx: str = "", ptx_file: str = "") -> Iterator[str]:
        errors = [m for m in nvidia.messages(log) if m.severity != "warning"]
        errors = [m for m in errors if not re.search("aborted due|merge_elf failed", m.text)]
        if not errors:
            self._give_up("ptxas or nvlink failed", log.strip().splitlines()[-3:])
        tool = "ptxas" if ptx else "nvlink"
        for error in errors:
            named = [self._find(name) for name in re.findall(r"'([^']+)'", error.text)]
            subject = next(filter(None, named), None)
            text = re.sub(r"'(_Z\w+)'", lambda m: f"'{demangle(m[1])}'", error.text)
            headline = f"{text} ({tool}, for {self._program.target.arch})"
            if limit := _OVER_LIMIT.search(error.text):
                yield self._over_limit(subject, limit[1], int(limit[2], 0), int(limit[3], 0))
            elif error.line:
                lines = ptx.split("\n")[: error.line]
                function, place = _source_of(lines, ptx)
                chain = [f"in {ptx_file}"] if ptx_file else self._chain(self._find(function), place)
                yield message(headline, *chain, f"PTX: {' '.join(lines[-1].split())[:200]}")
            else:
                yield message(headline, *self._chain(subject))

    def _over_limit(self, kernel: Definition | None, what: str, used: int, limit: int) -> str:
        space, note = _LIMITS.get(what, (None, ""))
        reached = reach([kernel], Definition.targets) if kernel else self._program.live
        variables = [each for each in reached if each.symbol.space == space]
        variables.sort(key=lambda each: -each.symbol.size)
        place = self._report.explain.place
        return message(
            f"{shown(kernel) if kernel else 'the module'} uses {used} bytes of {what},"
            f" and the limit on {self._program.target.arch} is {limit}",
            f"{place(kernel)}: defined here" if kernel else "",
            *(f"{place(v)}: {shown(v)} has {v.symbol.size} bytes" for v in variables[:5]),
            note and f"note: {note}",
        )

    def crash(self, part: Part, crash: Crash, workers: Workers) -> str:
        """Raises if it is not the user's doing."""
        function = self._function_at_fault(part, workers)
        arch = self._program.target.arch
        if intrinsic := _NEEDS_NEWER_GPU.search(crash.log):
            first = self._first_to_have(intrinsic[0], part, workers) or "another architecture"
            note = f"note: link for {first}, or guard the code with __CUDA_ARCH__"
            users = reach([function] if function else [], Definition.targets)
            lines = self._report.explain.intrinsic(users, intrinsic[1]) or self._chain(function)
            return message(f"{arch} does not have {intrinsic[1]}", *lines, note)
        if fault := _USERS_FAULT.search(crash.log):
            return message(f"{fault[1] or fault[2]} (LLVM, for {arch})", *self._chain(function))
        where = f" in {shown(function)}" if function else ""
        said = crash.log.splitlines()[-6:] if crash.is_our_bug else [crash.last_words]
        self._give_up(f"LLVM failed{where}, for {arch}", [*self._chain(function), *said])

    def _log_of(self, part: Part, workers: Workers, **changes: Any) -> str:
        """What LLVM says if it dies of a changed recipe."""
        changed = part._replace(recipe=part.recipe._replace(assembly=PTX_ONLY, **changes))
        task = task_for(self._job, changed)
        (result,) = workers.map("diagnose", compile_partition, [task])
        return result.log if isinstance(result, Crash) else ""

    def _first_to_have(self, complaint: str, part: Part, workers: Workers) -> Arch | None:
        newer = (arch for arch in self._job.toolkit.architectures if arch > part.recipe.arch)
        able = (arch for arch in newer if complaint not in self._log_of(part, workers, arch=arch))
        return next(able, None)

    def _function_at_fault(self, part: Part, workers: Workers) -> Definition | None:
        """Compile again, with LLVM naming each function as it starts on it."""
        options = [*part.recipe.llvm_options, "-debug-pass=Executions"]
        log = self._log_of(part, workers, llvm_options=options)
        last = re.findall(r"Executing Pass .* on (Function|Module) '(.*)'", log[-20000:])[-1:]
        return self._find(last[0][1]) if last else None

    def _give_up(self, headline: str, details: Sequence[str]) -> NoReturn:
        archive = write_reproducer(self._job)
        request = f"this is a bug in ptxtool or a tool under it; please report it with {archive}"
        raise InternalError(message(headline, *(line[:300] for line in details), request))


def _source_of(lines: list[str], ptx: str) -> tuple[str, str]:
    """The function and the source position that the last of these lines of PTX belongs to."""
    place = ""
    for line in reversed(lines):
        position = re.match(r"\s*\.loc\s+(\d+) ([1-9]\d*) (\d+)", line)
        if position and not place:
            file = re.search(rf'\.file\s+{position[1]} "(.*?)"', ptx)
            place = f"{percent_decode(file[1]) if file else ''}:{position[2]}:{position[3]}"
        if header := re.match(
            rf"(?:\.\w+ )?\.(?:entry|func)\s+(?:\(.*?\)\s*)?({IDENTIFIER})", line
        ):
            return header[1], place
    return "", place
