"""A link, from its inputs to its output. What few links need is imported only then."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.inputs.objects import Input
from ptxtool.link.check.checks import check
from ptxtool.link.codegen.schedule import compile_all
from ptxtool.link.files import Inputs, read_inputs, with_registered_names
from ptxtool.link.job import LIBRARY_FORMATS, Budgets, Job
from ptxtool.link.package import images, notices
from ptxtool.link.resolve.naming import assign_names
from ptxtool.link.resolve.program import Program
from ptxtool.link.resolve.resolver import default_targets, resolve
from ptxtool.link.split.plan import plan
from ptxtool.prepare.preparer import Preparer
from ptxtool.support.cache import Cache
from ptxtool.support.errors import warn
from ptxtool.support.files import write_atomically
from ptxtool.workers.pool import Workers
lazy from ptxtool.link.package.budgets import enforce
lazy from ptxtool.link.package.library import merge_library


class Linked(NamedTuple):
    data: bytes  # for the caller to write to the job's output
    read: list[Path]
    used: set[str]  # the names of the objects and archive members that an image has code of


def link(job: Job, already_read: Sequence[Input] = ()) -> Linked:
    inputs = read_inputs(job, already_read)
    cache = Cache(enabled=job.use_cache)
    with Workers(job.workers) as workers:
        if job.format in LIBRARY_FORMATS:
            output, programs = merge_library(job, inputs, Preparer(cache, workers), workers), None
        else:
            output, programs = _image(with_registered_names(job, inputs), inputs, cache, workers)
    if job.time_trace:
        write_atomically(job.time_trace, workers.timeline.chrome_trace())
    cache.trim()
    used = {unit.code.name for program in programs or () for unit in program.units}
    return Linked(output, [path for given, _ in inputs for path in given.files], used)


def _image(job: Job, inputs: Inputs, cache: Cache, workers: Workers) -> tuple[bytes, list[Program]]:
    prepare, stage = Preparer(cache, workers, remarks=job.remarks), workers.timeline.span
    with stage("resolve"):  # which prepares each input as it turns out to be needed
        targets = job.targets or default_targets(job, inputs, prepare)
        programs = [resolve(job, target, inputs, prepare) for target in targets]
        warnings = [text for program in programs for text in assign_names(program, job.exports)]
    with stage("check"):
        notices.print_why(job, programs)
        check(job, programs, workers)
    with stage("split"):
        parts = [part for program in programs for part in plan(job, program)]
    with stage("compile"):
        compiled = compile_all(job, parts, cache, workers)
    with stage("package"):
        joined = images.join(job, programs, compiled, cache, workers)
        output = images.output(job, joined, parts, cache, workers)
        if job.budgets != Budgets():
            enforce(job, joined, cache, workers)
    results = [result for _, result in compiled]
    notices.print_tool_output(job, joined, results)
    warnings += notices.stack_warnings(job, joined, results)
    warnings += [text for image in joined for text in notices.warnings(job, image)]
    for text in dict.fromkeys(warnings):
        warn(text)
    return output, programs
