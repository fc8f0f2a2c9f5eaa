"""Join the compiled parts into an image for each architecture, and those into the output."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from ptxtool.errors import InputError, InternalError, message
from ptxtool.link.job import Job
from ptxtool.link.resolve.program import Program
from ptxtool.link.split.plan import Part, wants
from ptxtool.link.split.tasks import PTX_ONLY, Compiled
from ptxtool.toolkit import nvidia
from ptxtool.workers.pool import Crash, Workers

_ALREADY_IMAGES = (nvidia.FINISHED, PTX_ONLY)


class LinkedImage(NamedTuple):
    program: Program
    cubin: bytes
    ptx: str
    logs: list[str]  # of each ptxas, and of nvlink


def join(
    job: Job,
    programs: Sequence[Program],
    compiled: Sequence[tuple[Part, Compiled]],
    workers: Workers,
) -> list[LinkedImage]:
    own = [[pair for pair in compiled if pair[0].program is program] for program in programs]
    # A lone part is already an image.
    tasks = [
        pairs
        for pairs in own
        if len(pairs) > 1 or pairs[0][0].recipe.assembly not in _ALREADY_IMAGES
    ]
    joined = iter(workers.map("join", partial(_join, job), tasks))
    images = []
    for program, pairs in zip(programs, own, strict=True):
        first = pairs[0][1]
        result = next(joined) if any(pairs is task for task in tasks) else None
        if isinstance(result, Crash):
            raise InternalError(message("joining the partitions failed", result.last_words))
        (cubin, log), ptx = result or (nvidia.Output(first.cubin, ""), first.ptx)
        if cubin is None:
            from ptxtool.link.codegen.failures import Translator

            raise InputError(*Translator(job, program).tool_errors(log))
        images.append(LinkedImage(program, cubin, ptx, [*(r.ptxas_log for _, r in pairs), log]))
    return images


def _join(job: Job, pairs: Sequence[tuple[Part, Compiled]]) -> tuple[nvidia.Output, str]:
    program = pairs[0][0].program
    modules = [result.ptx for part, result in pairs if part.gives_ptx]
    if len(modules) > 1:
        from ptxtool.formats.ptx.merge import merge
        from ptxtool.formats.ptx.statements import without_comments

        modules = [merge([without_comments(ptx) for ptx in modules])]
    linked = nvidia.Output(b"", "")
    if cubins := [result.cubin for _, result in pairs if result.cubin]:
        cubins += [unit.code.data for unit in program.units if unit.code.form == "cubin"]
        linked = nvidia.nvlink(job.toolkit, cubins, program.target.arch, job.policy)
    return linked, "".join(modules)


def output(job: Job, images: Sequence[LinkedImage], workers: Workers) -> bytes:
    if job.format in ("ptx", "cubin"):
        return images[0].cubin if job.format == "cubin" else images[0].ptx.encode()
    entries = []
    for image in images:
        arch, (has_cubin, has_ptx) = image.program.target.arch, wants(job, image.program)
        entries += [(arch, "elf", image.cubin)] * has_cubin
        entries += [(arch, "ptx", image.ptx.encode())] * has_ptx
    pack = partial(nvidia.fatbinary, job.toolkit, debug=job.policy.debug_info == "full")
    (result,) = workers.map("fatbinary", pack, [entries])
    if isinstance(result, Crash) or result.data is None:
        raise InternalError(message("fatbinary failed", *result.log.splitlines()))
    return result.data
