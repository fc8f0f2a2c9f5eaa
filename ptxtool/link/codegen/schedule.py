"""Compile every partition for every architecture, unless the cache has it."""

from collections.abc import Sequence
from pathlib import Path

from ptxtool.link.job import Job
from ptxtool.link.split.plan import Part, task_for
from ptxtool.link.split.tasks import Compiled
from ptxtool.prepare.preparer import tool_identity
from ptxtool.support.cache import Cache, key_of
from ptxtool.workers.pool import Crash, Workers
lazy from ptxtool.link.codegen.backend import compile_partition
lazy from ptxtool.link.codegen.failures import raise_for


def compile_all(
    job: Job, parts: Sequence[Part], cache: Cache, workers: Workers
) -> list[tuple[Part, Compiled]]:
    tools = (tool_identity(), job.toolkit.version, job.toolkit.ptx_version)
    keys = [key_of(tools, part.recipe) for part in parts]
    # With its real lines too, once it has been used twice: putting them in takes a while.
    exact = [key_of(key, part.stand_ins) for key, part in zip(keys, parts, strict=True)]
    finished = [None if job.save_temps else cache.get(key) for key in exact]
    stored = [
        None if job.save_temps else f or cache.get(k) for f, k in zip(finished, keys, strict=True)
    ]
    results: list[Compiled | Crash | None] = [Compiled.decode(s) if s else None for s in stored]
    missing = [index for index, result in enumerate(results) if result is None]
    if missing:

        def keep(position: int, result: Compiled) -> None:
            if not result.failed:
                cache.put(keys[missing[position]], result.encode())

        tasks = [task_for(job, parts[i], _save_as(job, parts[i], i)) for i in missing]
        fresh = workers.map("compile", compile_partition, tasks, keep)
        for index, result in zip(missing, fresh, strict=True):
            results[index] = result
    for index, (part, made) in enumerate(zip(parts, results, strict=True)):
        if isinstance(made, Compiled) and part.stand_ins.real and not finished[index]:
            results[index] = made = made.with_real_lines(part.stand_ins)
            if stored[index]:
                cache.put(exact[index], made.encode())
    done = [result for result in results if isinstance(result, Compiled) and not result.failed]
    if len(done) < len(parts):
        raise_for(job, list(zip(parts, results, strict=True)), workers)
    return list(zip(parts, done, strict=True))


def _save_as(job: Job, part: Part, index: int) -> Path | None:
    if not job.save_temps:
        return None
    job.save_temps.mkdir(parents=True, exist_ok=True)
    return job.save_temps.absolute() / f"{job.output.stem}.{part.recipe.arch}.{index}"
