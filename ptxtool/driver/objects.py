"""Carry out a job: run its passes side by side, and write what they make."""

import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ptxtool.driver import depfiles
from ptxtool.driver.dialects.words import flattened, grouped
from ptxtool.driver.fallback import by_either
from ptxtool.driver.job import Compile
from ptxtool.driver.passes import device, nvcc
from ptxtool.driver.passes.outcome import Made, without_repeats
from ptxtool.formats.container import ImageKind, Model, OffloadImage, pack
from ptxtool.support.errors import InputError
from ptxtool.support.files import write_atomically
from ptxtool.support.scratch import scratch_folder
from ptxtool.target.arch import TRIPLE, Arch
from ptxtool.workers.slots import on_spare_cores

Pass = Callable[[Compile, Path], str]  # writes its result there, and returns what it printed


def compile_for_the_device(job: Compile, *, in_place: bool = False) -> None:
    """An object with device code alone. `in_place` has clang write it where it can, so that the
    files which clang puts beside an object are kept."""

    def directly() -> None:
        log = device.run_pass(job, next(iter(job.architectures), None), job.output)
        sys.stderr.write(without_repeats([log]))

    def through(run: Callable[[Compile, Arch | None, Path], str], kind: ImageKind) -> None:
        made = run_passes(job, for_each_gpu(job, run))
        is_plain = len(made) == 1 and kind == ImageKind.BITCODE
        write(job, together(made[0].data if is_plain else packed(job, made, kind), made))

    ours = partial(through, device.run_pass, ImageKind.BITCODE)
    is_direct = in_place and len(job.architectures) < 2
    by_either(job, directly if is_direct else ours, partial(through, nvcc.to_ptx, ImageKind.PTX))


def for_each_gpu(job: Compile, run: Callable[[Compile, Arch | None, Path], str]) -> list[Pass]:
    def for_one(arch: Arch | None) -> Pass:
        return lambda own, result: run(own, arch, result)

    return [*map(for_one, job.architectures)] or [for_one(None)]


def run_passes(job: Compile, passes: Sequence[Pass]) -> list[Made]:
    require_source(job.source, job.output)
    flags, depfile = depfiles.take_request(grouped(job.user_flags), job.output)
    with scratch_folder() as scratch:

        def run(number: int) -> Made:
            result, rule = scratch / f"{number}.o", scratch / f"{number}.d"
            own = flattened([*flags, ("-MF", str(rule))] if depfile else flags)
            log = passes[number](job._replace(user_flags=own), result)
            return Made(result.read_bytes(), log, os.fsdecode(rule.read_bytes()) if depfile else "")

        return on_spare_cores(run, range(len(passes)))


def require_source(source: Path, output: Path) -> None:
    if not source.is_file():
        raise InputError(f"cannot read {source}: there is no such file")
    if output.exists() and output.samefile(source):
        raise InputError(f"the output {output} is also the source; give -o another name")


def packed(job: Compile, made: Sequence[Made], kind: ImageKind = ImageKind.BITCODE) -> bytes:
    """`made` is what the passes for its GPUs gave."""
    model = Model.CUDA if job.host else Model.NONE
    debug = "full" if job.host and job.is_for_debugging else ""
    pairs = zip(made, job.architectures, strict=True)
    return pack(OffloadImage(m.data, TRIPLE, str(arch), kind, model, debug) for m, arch in pairs)


def together(data: bytes, made: Sequence[Made]) -> Made:
    """A header may be included in one pass alone."""
    rule = depfiles.merged([each.rule for each in made]) if made[0].rule else ""
    return Made(data, without_repeats(each.log for each in made), rule)


def write(job: Compile, made: Made) -> None:
    sys.stderr.write(made.log)
    write_atomically(job.output, made.data)
    if depfile := depfiles.take_request(grouped(job.user_flags), job.output)[1]:
        write_atomically(depfile, os.fsencode(depfiles.merged([made.rule], job.policy_file)))
