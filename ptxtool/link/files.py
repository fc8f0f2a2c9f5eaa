"""Open the files that a job names."""

from collections.abc import Sequence
from pathlib import Path

from ptxtool.inputs import objects
from ptxtool.inputs.objects import Input
from ptxtool.link.job import Job
from ptxtool.support.errors import InputError, ToolError

Inputs = Sequence[tuple[Input, bool]]  # each with whether an archive is linked whole


def read_inputs(job: Job, already_read: Sequence[Input]) -> Inputs:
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
    if job.output.is_dir():
        problems.append(f"cannot write {job.output}: it is a folder")
    if not job.output.parent.is_dir():
        problems.append(f"cannot write {job.output}: there is no folder {job.output.parent}")
    if problems:
        raise InputError(*problems)
    # Build systems repeat archives to satisfy linkers that care about order.
    whole = {source.path for source in job.sources if source.whole}
    return [(given, path in whole) for path, given in read.items()]


def with_registered_names(job: Job, inputs: Inputs) -> Job:
    if job.registered is not None:
        return job
    names = (name for given, _ in inputs for each in given.objects for name in each.registered)
    return job._replace(registered=tuple(dict.fromkeys(names)))
