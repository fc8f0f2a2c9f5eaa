"""Assemble a module once more, in one piece, if splitting it has cost registers.

Before sm_90, ptxas calls a function of its own for a shuffle or a vote in a warp that may have
diverged. Only in a finished cubin is that call free of the calling convention, which can double the
registers of a kernel such as CUB's radix sort. And only there does ptxas obey `setmaxnreg`.
"""

from collections.abc import Sequence

from ptxtool.formats.cubin.functions import Attribute, Function, read_functions
from ptxtool.formats.elf import Elf
from ptxtool.ir.stand_ins import StandIns
from ptxtool.link.job import Job
from ptxtool.link.resolve.program import Program
from ptxtool.link.split.plan import Part
from ptxtool.link.split.tasks import Recipe
from ptxtool.support.cache import Cache, key_of
from ptxtool.support.graphs import reach
from ptxtool.toolkit import nvidia

_HELPERS = "__cuda_sm70_"
_REGISTER_STEP = 8  # in which a GPU hands them out
_FULL_OCCUPANCY = 32  # with no more, registers hold no thread back
_FREE_REGISTERS = 64  # with no more, a block can have any size
# Every relink repeats it. Any gain is worth a fraction of a second, and a large one a few.
_SMALL_PTX, _LARGEST_PTX = 1 << 18, 4 << 20


def is_better_whole(
    job: Job, part: Part, cubin: bytes, pieces: Sequence[str], cache: Cache
) -> bool:
    """`part` is any of the module's, and `pieces` are the PTX of them all."""
    program, size = part.program, sum(map(len, pieces))
    if program.is_executable or not job.policy.is_for_speed or job.policy.debug_info == "full":
        return False
    if program.has_other_callers:
        return False
    if any("setmaxnreg." in ptx for ptx in pieces):
        return True
    if size > _LARGEST_PTX or f".text.{_HELPERS}".encode() not in cubin:
        return False
    split = _kernels(cubin, program)
    if size <= _SMALL_PTX:
        callers = filter(_calls_helper, split.values())
        return any(each.figures[Attribute.REGISTERS] > _FULL_OCCUPANCY for each in callers)
    suspects = [name for name, each in split.items() if _is_large(each) and _calls_helper(each)]
    for ptx in pieces:
        if own := [name for name in suspects if f".entry {name}(" in ptx]:
            alone = assemble(job, part.recipe, ptx, cache).data  # which fails if it calls another
            if not alone or any(
                _gains(split[name], _kernels(alone, program)[name]) for name in own
            ):
                return True
    return False


def _kernels(cubin: bytes, program: Program) -> dict[str, Function]:
    functions = read_functions(Elf(cubin), program.target.arch.number)
    return {each.name: each for each in functions if each.is_kernel}


def _gains(split: Function, alone: Function) -> bool:
    saved = split.figures[Attribute.REGISTERS] - alone.figures[Attribute.REGISTERS]
    return saved >= _REGISTER_STEP or (alone.spills or 0) < (split.spills or 0)


def _is_large(kernel: Function) -> bool:
    has_spills = kernel.figures.get(Attribute.FRAME_SIZE) and kernel.spills != 0
    return kernel.figures[Attribute.REGISTERS] > _FREE_REGISTERS or bool(has_spills)


def _calls_helper(kernel: Function) -> bool:
    return any(each.name.startswith(_HELPERS) for each in reach([kernel], lambda f: f.callees))


def assemble(job: Job, recipe: Recipe, ptx: str, cache: Cache) -> nvidia.Output:
    """`recipe` is any of the module's."""
    ptx, stand_ins = StandIns.put_in(ptx)
    # Not -j's number, since a cubin records the command that made it.
    options = [*recipe.ptxas_options, "--split-compile=4"]
    key = key_of(job.toolkit.version, ptx, recipe.arch, recipe.policy, options)
    if not (stored := cache.get(key)):
        made = nvidia.ptxas(job.toolkit, ptx, recipe.arch, recipe.policy, nvidia.FINISHED, options)
        if not made.data:
            return made
        cache.put(key, stored := b"%s\0%s" % (made.log.encode(), made.data))
    log, _, cubin = stored.partition(b"\0")
    return nvidia.Output(stand_ins.real_cubin(cubin), log.decode())
