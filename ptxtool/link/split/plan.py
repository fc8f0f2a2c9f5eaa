"""A recipe for each piece of work that an architecture's image needs."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ptxtool.ir.stand_ins import StandIns
from ptxtool.ir.types import CONSTANT, GENERIC, GLOBAL_SPACE, SHARED
from ptxtool.legalize.symbols import reflection
from ptxtool.legalize.symbols.names import inside_llvm
from ptxtool.link.job import Job
from ptxtool.link.resolve.program import Definition, Program, Unit
from ptxtool.link.split.partitions import INTERNAL, Partition, runs_only_its_own_code, split, whole
from ptxtool.link.split.slices import first_definitions, slices_of
from ptxtool.link.split.tasks import PTX_ONLY, Recipe, Task
from ptxtool.prepare.summary import REMARK_OPTIONS
from ptxtool.support.cache import digest
from ptxtool.support.errors import InputError, message
from ptxtool.toolkit import ptxas_options
from ptxtool.toolkit.nvidia import CLONED, EXTENSIBLE, FINISHED, RELOCATABLE
from ptxtool.tune import options


class Part(NamedTuple):
    """A recipe, where its slices come from, and what the image takes from its result."""

    program: Program
    recipe: Recipe
    units: Sequence[Unit]
    gives_ptx: bool
    stand_ins: StandIns = StandIns()


def wants(job: Job, program: Program) -> tuple[bool, bool]:
    """Whether the output needs a cubin for this architecture, and whether it needs PTX."""
    has_cubin_inputs = any(unit.code.form == "cubin" for unit in program.units)
    if job.format in ("ptx", "cubin"):
        follows = job.ptx_after_cubin and program.target.virtual and not has_cubin_inputs
        return job.format == "cubin", job.format == "ptx" or follows
    _, real, virtual, also = program.target
    virtual = virtual or bool(also) or program.is_executable
    return real or has_cubin_inputs, virtual and not has_cubin_inputs


def plan(job: Job, program: Program) -> list[Part]:
    wants_cubin, wants_ptx = wants(job, program)
    others = [unit for unit in program.units if not unit.is_ir]
    partitions = whole(program)
    # Without nvlink, or for PTX with DWARF, the parts could not be joined again.
    unmergeable = wants_ptx and job.policy.debug_info == "full"
    can_join = job.toolkit.has("nvlink")
    if can_join and (wants_cubin or not unmergeable):
        partitions = split(program, job.partition_size, job.policy)
    mode = _assembly(job, program, partitions) if wants_cubin else PTX_ONLY
    ptx_apart = unmergeable and len(partitions) > 1
    for_ptxas = _ptxas_options(job, [unit for unit in program.units if unit.is_ir])
    part = partial(
        _part, job, program, _llvm_options(job, program), for_ptxas, first_definitions(partitions)
    )
    parts = [part(p, mode, (wants_ptx or mode == PTX_ONLY) and not ptx_apart) for p in partitions]
    if ptx_apart:
        parts.insert(0, part(whole(program)[0], PTX_ONLY, gives_ptx=True))
    for unit in (unit for unit in others if unit.code.form == "ptx"):
        recipe = Recipe(program.target.arch, job.policy, mode, [], ptx_digest=digest(unit.text))
        recipe = recipe._replace(ptxas_options=_ptxas_options(job, [unit]))
        parts.append(Part(program, recipe, [unit], wants_ptx))
    return parts


def _assembly(job: Job, program: Program, partitions: Sequence[Partition]) -> str:
    """The same for all partitions, since nvlink takes no mix."""
    is_all_ir = all(unit.is_ir for unit in program.units)
    if not program.has_other_callers or (is_all_ir and not job.toolkit.has("nvlink")):
        if len(partitions) == 1:
            return FINISHED
        if job.policy.speed_level and all(map(_shares_only_data, partitions)):
            return EXTENSIBLE
        if _loses_by_relocation(job, program):
            return PTX_ONLY  # and the merged PTX is assembled
    # A program's kernels would each get a copy of all its code.
    clones = job.toolkit.can_clone and job.policy.is_for_speed and not program.is_executable
    return CLONED if clones else RELOCATABLE


def _loses_by_relocation(job: Job, program: Program) -> bool:
    """Where ptxas does not lay out shared memory, it merges no accesses to it, and can take twice
    the registers."""
    is_fast = job.policy.is_for_speed and job.policy.debug_info != "full"
    has_shared = any(each.symbol.space == SHARED for each in program.live)
    return is_fast and has_shared and not program.is_executable


def _shares_only_data(partition: Partition) -> bool:
    """Whether all that ties it to other partitions is global memory."""

    def fits(definition: Definition) -> bool:
        if definition.symbol.space == SHARED:  # which has no definition if it is dynamic
            return partition.get(definition) == INTERNAL or not definition.unit
        return definition.symbol.space in (GENERIC, GLOBAL_SPACE)

    used = (target for each in partition for target in each.targets())
    held = (each for each in partition if each.symbol.space != CONSTANT)
    return runs_only_its_own_code(partition) and all(map(fits, [*used, *held]))


def _llvm_options(job: Job, program: Program) -> list[str]:
    own = [unit for unit in program.units if unit.is_ir and not unit.is_ours]
    flush = bool(own) and all(unit.summary.flushes_denormals for unit in own)
    return [
        *reflection.options(flush),
        *options.llvm_options(job.policy, is_plain_program=program.is_plain_program),
        *REMARK_OPTIONS * job.remarks,
        *job.llvm_options,
    ]


def _ptxas_options(job: Job, units: Sequence[Unit]) -> list[str]:
    """Inputs of IR are assembled together, so they have to agree, unless the link's own decide."""
    own = ptxas_options.parse(job.ptxas_options)
    asked: dict[str, tuple[str, Unit]] = {}
    for unit in units:
        for name, value in ptxas_options.parse(unit.summary.ptxas_options).items():
            earlier, other = asked.setdefault(name, (value, unit))
            if earlier != value and name not in own:
                raise InputError(
                    message(
                        f"{other.code.name} and {unit.code.name} are assembled together, but give"
                        f" ptxas's {name} as {earlier} and as {value}",
                        "compile both with the same -Xptxas, or give the link one that decides",
                    )
                )
    return ptxas_options.as_words({name: value for name, (value, _) in asked.items()} | own)


def _part(
    job: Job,
    program: Program,
    llvm_options: list[str],
    for_ptxas: list[str],
    firsts: set[Definition],
    partition: Partition,
    assembly: str,
    gives_ptx: bool,
) -> Part:
    slices = slices_of(partition, firsts)
    lines = [
        line
        for unit, piece in slices.items()
        for name in piece.taken
        for line in unit.definitions[name].symbol.lines
    ]
    # Full debug information has lines in other places than its line table.
    stand_ins = StandIns.of(() if job.policy.debug_info == "full" else lines)
    recipe = Recipe(
        program.target.arch,
        job.policy._replace(name="", device_tests=False),  # neither changes the code
        assembly,
        list(slices.values()),
        [inside_llvm(each.name) for each in program.constructors],
        llvm_options,
        for_ptxas,
        asks_for_arch=any(each.symbol.asks_for_arch for each in partition),
        is_modest=program.is_plain_program,
        lines=stand_ins.numbers or lines,
    )
    return Part(program, recipe, list(slices), gives_ptx, stand_ins)


def task_for(job: Job, part: Part, save_as: Path | None = None) -> Task:
    tables = {
        taken.name: unit.tables[symbol.table_at : symbol.table_at + symbol.size]
        for unit, piece in zip(part.units, part.recipe.slices, strict=False)
        for name, taken in piece.taken.items()
        if (symbol := unit.definitions[name].symbol).table_at is not None
    }
    texts = [unit.text for unit in part.units]
    return Task(part.recipe, texts, tables, job.toolkit, save_as, part.stand_ins)
