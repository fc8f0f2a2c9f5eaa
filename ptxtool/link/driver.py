"""A link, from its inputs to its output."""

from collections.abc import Sequence
from pathlib import Path

from ptxtool.cache import Cache
from ptxtool.errors import InputError, ToolError, warn
from ptxtool.files import write_atomically
from ptxtool.inputs import objects
from ptxtool.inputs.objects import Input
from ptxtool.link import notices, package
from ptxtool.link.check import check
from ptxtool.link.compile import compile_all
from ptxtool.link.job import LIBRARY_FORMATS, Job
from ptxtool.link.naming import assign_names
from ptxtool.link.plan import plan
from ptxtool.link.resolve import default_target, resolve
from ptxtool.link.scan import Scanner
from ptxtool.link.workers import Workers


def link(job: Job, already_read: Sequence[Input] = ()) -> list[Path]:
    """Returns the files that were read."""
    cache = Cache(enabled=job.use_cache)
    with Workers(job.workers) as workers:
        scanner = Scanner(cache, workers)
        inputs = _read(job, already_read)
        if job.format in LIBRARY_FORMATS:
            from ptxtool.link.library import merge_library

            output = merge_library(job, inputs, scanner, workers)
        else:
            output = _link_image(job, inputs, scanner, cache, workers)
    write_atomically(job.output, output)
    if job.time_trace:
        write_atomically(job.time_trace, workers.timeline.chrome_trace())
    cache.trim()
    return [path for given, _ in inputs for path in given.files]


def _link_image(
    job: Job, inputs: Sequence[tuple[Input, bool]], scanner: Scanner, cache: Cache, workers: Workers
) -> bytes:
    stage = workers.timeline.span
    if job.registered is None:
        names = (name for given, _ in inputs for each in given.objects for name in each.registered)
        registered = tuple(dict.fromkeys(names))
        job = job._replace(registered=registered, offload=bool(registered))
    if job.llvm_options:
        from ptxtool.link.llvm_options import check_llvm_options

        check_llvm_options(job.llvm_options, workers)
    with stage("resolve"):
        targets = job.targets or [default_target(job, inputs, scanner)]
        programs = [resolve(job, target, inputs, scanner) for target in targets]
    if job.why:
        from ptxtool.link.why import why

        print("\n".join(why(name, program, scanner) for name in job.why for program in programs))
    with stage("check"):
        check(job, programs, scanner)
        package.require_tools(job, programs)
        warnings = [text for program in programs for text in assign_names(program, job.exports)]
    with stage("split"):
        parts = [part for program in programs for part in plan(job, program)]
    with stage("compile"):
        results = compile_all(job, parts, scanner, cache, workers)
    with stage("package"):
        images = package.join(
            job, programs, list(zip(parts, results, strict=True)), scanner, workers
        )
        output = package.output(job, images, workers)
    if any(limit is not None for limit in job.budgets):
        from ptxtool.link import budgets

        budgets.enforce(job, images, cache, workers)
    notices.print_llvm_output(results)
    warnings += [text for image in images for text in notices.warnings(job, image)]
    for text in dict.fromkeys(warnings):
        warn(text)
    return output


def _read(job: Job, already_read: Sequence[Input]) -> list[tuple[Input, bool]]:
    """Each input, with whether it is to be linked whole."""
    read: dict[Path, Input] = {}
    known = {given.path: given for given in already_read}
    problems: list[str] = []
    for path in dict.fromkeys(source.path for source in job.sources):
        try:
            read[path] = known.get(path) or objects.read(path)
        except ToolError as error:
            problems += error.args
    if job.output.exists():
        same = (path for each in read.values() for path in each.files if job.output.samefile(path))
        problems += [f"the output is also the input {path}; give -o another name" for path in same]
    if not job.output.parent.is_dir():
        problems.append(f"cannot write {job.output}: there is no folder {job.output.parent}")
    if problems:
        raise InputError(*problems)
    # Build systems repeat archives to satisfy linkers that care about order.
    whole = {source.path for source in job.sources if source.whole}
    return [(given, path in whole) for path, given in read.items()]
