"""Join the compiled parts into an image for each architecture, and those into the output."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from ptxtool.formats.cubin import RESERVED_SHARED
from ptxtool.formats.elf import Elf
from ptxtool.formats.fatbin import with_trailer
from ptxtool.link.job import Job
from ptxtool.link.package import whole
from ptxtool.link.resolve.program import Program
from ptxtool.link.split.plan import Part, wants
from ptxtool.link.split.tasks import PTX_ONLY, Compiled, Recipe
from ptxtool.support.cache import Cache
from ptxtool.support.errors import InputError, InternalError, message
from ptxtool.target.arch import Arch
from ptxtool.toolkit import nvidia, ptxas_options
from ptxtool.workers.pool import Crash, Workers
lazy from ptxtool.formats.ptx.merge import merge
lazy from ptxtool.formats.ptx.statements import without_comments
lazy from ptxtool.link.codegen.failures import Translator

_ALREADY_IMAGES = (nvidia.FINISHED, PTX_ONLY)
_OF_A_KERNEL = re.compile(r"\.nv\.shared\.[^.]+")


class LinkedImage(NamedTuple):
    program: Program
    cubin: bytes
    ptx: str
    logs: list[str]  # of each ptxas, and of nvlink


def join(
    job: Job,
    programs: Sequence[Program],
    compiled: Sequence[tuple[Part, Compiled]],
    cache: Cache,
    workers: Workers,
) -> list[LinkedImage]:
    own = [[pair for pair in compiled if pair[0].program is program] for program in programs]
    # A lone part is already an image.
    tasks = [
        pairs
        for pairs in own
        if len(pairs) > 1 or pairs[0][0].recipe.assembly not in _ALREADY_IMAGES
    ]
    joined = iter(workers.map("join", partial(_join, job, cache), tasks))
    images = []
    for program, pairs in zip(programs, own, strict=True):
        first = pairs[0][1]
        result = next(joined) if any(pairs is task for task in tasks) else None
        if isinstance(result, Crash):
            raise InternalError(message("joining the partitions failed", result.last_words))
        cubin, ptx, logs = result or (first.cubin, first.ptx, [first.ptxas_log])
        if cubin is None:
            raise InputError(*Translator(job, program).tool_errors(logs[-1]))
        images.append(LinkedImage(program, cubin, ptx, logs))
    return images


def _join(
    job: Job, cache: Cache, pairs: Sequence[tuple[Part, Compiled]]
) -> tuple[bytes | None, str, list[str]]:
    """The cubin, or None if the last log says why not; and the PTX."""
    parts, results = zip(*pairs, strict=True)
    program, logs = parts[0].program, [each.ptxas_log for each in results]
    ptx = _merged([result.ptx for part, result in pairs if part.gives_ptx])
    if not (cubins := [each.cubin for each in results if each.cubin]):
        if not wants(job, program)[0]:
            return b"", ptx, logs
        cubin, log = whole.assemble(job, parts[0].recipe, ptx, cache)
        return cubin, ptx, [log]
    cubins += [unit.code.data for unit in program.units if unit.code.form == "cubin"]
    cubin, log = nvidia.nvlink(job.toolkit, cubins, program.target.arch, job.policy)
    if cubin and parts[0].recipe.assembly == nvidia.EXTENSIBLE and program.target.arch.number >= 90:
        cubin = _with_reserved_shared_memory(cubin)
    if cubin and whole.is_better_whole(job, parts[0], cubin, [r.ptx for r in results], cache):
        logs, all_of_it = [], ptx or _merged([each.ptx for each in results])
        cubin, log = whole.assemble(job, parts[0].recipe, all_of_it, cache)
    return cubin, ptx, [*logs, log]


def _with_reserved_shared_memory(cubin: bytes) -> bytes:
    """In this mode alone, nvlink leaves it out for a kernel whose shared memory is all dynamic."""
    elf = Elf(cubin)
    empty = (name for name, each in elf.sections.items() if not each.size)
    return elf.with_room(dict.fromkeys(filter(_OF_A_KERNEL.fullmatch, empty), RESERVED_SHARED))


def _for_another(job: Job, ptx: str, cache: Cache, recipe: Recipe) -> tuple[Arch, str, bytes]:
    cubin, log = whole.assemble(job, recipe, ptx, cache) if ptx else (None, "an input has no PTX")
    if not cubin:
        way_out = f"compile for it: -gencode arch=compute_{recipe.arch.number},code={recipe.arch}"
        raise InputError(message(f"no cubin for {recipe.arch}", *log.splitlines()[:5], way_out))
    return recipe.arch, "elf", cubin


def _merged(modules: Sequence[str]) -> str:
    if len(modules) < 2:
        return "".join(modules)
    return merge([without_comments(ptx) for ptx in modules])


def output(
    job: Job, images: Sequence[LinkedImage], parts: Sequence[Part], cache: Cache, workers: Workers
) -> bytes:
    if job.format == "cubin" and all(wants(job, images[0].program)):
        return with_trailer(images[0].cubin, images[0].ptx.encode())
    if job.format in ("ptx", "cubin"):
        return images[0].cubin if job.format == "cubin" else images[0].ptx.encode()
    entries = []
    for image in images:
        target, (has_cubin, has_ptx) = image.program.target, wants(job, image.program)
        entries += [(target.arch, "elf", image.cubin)] * has_cubin
        recipes = [parts[0].recipe._replace(arch=each) for each in target.also]
        for made in workers.map("assemble", partial(_for_another, job, image.ptx, cache), recipes):
            if isinstance(made, Crash):
                raise InternalError(message("ptxas could not be run", made.last_words))
            entries.append(made)
        if has_ptx and (target.virtual or not target.also):
            entries.append((target.arch, "ptx", image.ptx.encode()))
    options = ptxas_options.for_the_jit(parts[0].recipe.ptxas_options)
    pack = partial(nvidia.fatbinary, job.toolkit, job.policy, options, job.compression)
    (result,) = workers.map("fatbinary", pack, [entries])
    if isinstance(result, Crash) or result.data is None:
        raise InternalError(message("fatbinary failed", *result.log.splitlines()))
    return result.data
