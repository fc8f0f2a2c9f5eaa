"""Compile every partition for every architecture, unless the cache has it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.cache import Cache, key_of
from ptxtool.legalize import reflection
from ptxtool.legalize.names import inside_llvm
from ptxtool.link import split
from ptxtool.link.job import Job
from ptxtool.link.program import Program, Unit
from ptxtool.link.provided import KEEP_TABLE
from ptxtool.link.scan import Scanner, tool_identity
from ptxtool.link.slices import Slice, slices_of
from ptxtool.link.tasks import FINISHED, PTX_ONLY, RELOCATABLE, Compiled, Recipe, Task
from ptxtool.link.workers import Crash, Workers

_REMARKS = ("-pass-remarks=.*", "-pass-remarks-missed=inline|loop-unroll")


class Part(NamedTuple):
    """A recipe, where its slices come from, and what the image takes from its result."""

    program: Program
    recipe: Recipe
    units: Sequence[Unit]
    gives_ptx: bool


def wants(job: Job, program: Program) -> tuple[bool, bool]:
    """Whether the output has a cubin for this architecture, and whether it has PTX."""
    if job.format in ("ptx", "cubin"):
        return job.format == "cubin", job.format == "ptx"
    has_cubin_inputs = any(unit.code.form == "cubin" for unit in program.units)
    real, virtual = program.target.real, program.target.virtual or program.is_executable
    return real or has_cubin_inputs, virtual and not has_cubin_inputs


def plan(job: Job, program: Program) -> list[Part]:
    wants_cubin, wants_ptx = wants(job, program)
    assembles = wants_cubin or any(limit is not None for limit in job.budgets)
    others = [unit for unit in program.units if not unit.is_ir]
    partitions = split.whole(program)
    # Without nvlink, or for PTX with DWARF, the parts could not be joined again.
    unmergeable = wants_ptx and job.policy.debug_info == "full"
    if job.toolkit.has("nvlink") and (assembles or not unmergeable):
        partitions = split.split(program, optimized=job.policy.speed_level > 0)
    # On its own, ptxas drops an exported function that no kernel calls.
    exports = job.toolkit.has("nvlink") and KEEP_TABLE in program.host_names.values()
    assembly = RELOCATABLE if len(partitions) > 1 or others or exports else FINISHED
    assembly = assembly if assembles else PTX_ONLY
    apart = unmergeable and len(partitions) > 1

    parts = [_part(job, program, split.whole(program)[0], PTX_ONLY, True)] if apart else []
    parts += [_part(job, program, each, assembly, wants_ptx and not apart) for each in partitions]
    for unit in others:
        if unit.code.form == "ptx":
            recipe = Recipe(
                program.target.arch,
                job.policy,
                assembly,
                [Slice(unit.digest, {}, {}, {})],
                is_ptx=True,
            )
            parts.append(Part(program, recipe, [unit], wants_ptx))
    return parts


def _part(
    job: Job, program: Program, partition: split.Partition, assembly: str, gives_ptx: bool
) -> Part:
    slices = slices_of(partition)
    own = [unit for unit in program.units if unit.is_ir and not unit.is_ours]
    flush = bool(own) and all(unit.summary.flushes_denormals for unit in own)
    recipe = Recipe(
        program.target.arch,
        job.policy._replace(name="", device_tests=False),  # neither changes the code
        assembly,
        list(slices.values()),
        [inside_llvm(each.name) for each in program.constructors],
        [*reflection.options(flush), *_REMARKS * job.remarks, *job.llvm_options],
    )
    return Part(program, recipe, list(slices), gives_ptx)


def task_for(job: Job, part: Part, scanner: Scanner, save_as: Path | None = None) -> Task:
    return Task(part.recipe, scanner.texts([u.code for u in part.units]), job.toolkit, save_as)


def compile_all(
    job: Job, parts: Sequence[Part], scanner: Scanner, cache: Cache, workers: Workers
) -> list[Compiled]:
    tools = (tool_identity(), job.toolkit.version, job.toolkit.ptx_version)
    keys = [key_of(tools, part.recipe) for part in parts]
    stored = [None if job.save_temps else cache.get(key) for key in keys]
    results: list[Compiled | Crash | None] = [Compiled.decode(s) if s else None for s in stored]
    missing = [index for index, result in enumerate(results) if result is None]
    if missing:
        from ptxtool.link.backend import compile_partition

        def keep(position: int, result: Compiled) -> None:
            if not result.failed:
                cache.put(keys[missing[position]], result.encode())

        scanner.texts([unit.code for index in missing for unit in parts[index].units])
        tasks = [task_for(job, parts[i], scanner, _save_as(job, parts[i], i)) for i in missing]
        fresh = workers.map("compile", compile_partition, tasks, keep)
        for index, result in zip(missing, fresh, strict=True):
            results[index] = result
    done = [result for result in results if isinstance(result, Compiled) and not result.failed]
    if len(done) < len(parts):
        from ptxtool.link.failures import raise_for

        raise_for(job, list(zip(parts, results, strict=True)), scanner, workers)
    return done


def _save_as(job: Job, part: Part, index: int) -> Path | None:
    if not job.save_temps:
        return None
    job.save_temps.mkdir(parents=True, exist_ok=True)
    return job.save_temps.absolute() / f"{job.output.stem}.{part.recipe.arch}.{index}"
