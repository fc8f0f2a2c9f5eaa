"""Assemble a module once more, in one piece, if splitting it has cost registers.

Before sm_90, ptxas calls a function of its own for a shuffle or a vote in a warp that may have
diverged. Only in a finished cubin is that call free of the calling convention, which can double the
registers of a kernel such as CUB's radix sort.
"""

from ptxtool.cache import Cache, key_of
from ptxtool.formats.cubin.functions import Attribute, Function, read_functions
from ptxtool.formats.elf import Elf
from ptxtool.graphs import reach
from ptxtool.link.job import Job
from ptxtool.link.resolve.program import Program
from ptxtool.link.split.stand_ins import StandIns
from ptxtool.link.split.tasks import Recipe
from ptxtool.toolkit import nvidia

_HELPERS = "__cuda_sm70_"
_FREE_REGISTERS = 64  # with no more, a block can have any size
# Every relink repeats it. Any gain is worth a fraction of a second, and a large one a few.
_SMALL_PTX, _LARGEST_PTX = 1 << 18, 4 << 20


def is_better_whole(job: Job, program: Program, cubin: bytes, ptx_size: int) -> bool:
    if program.is_executable or not job.policy.is_for_speed or job.policy.debug_info == "full":
        return False
    if program.has_other_callers or ptx_size > _LARGEST_PTX:
        return False
    if f".text.{_HELPERS}".encode() not in cubin:
        return False
    if ptx_size <= _SMALL_PTX:
        return True
    functions = read_functions(Elf(cubin), program.target.arch.number)
    return any(each.is_kernel and _is_large(each) and _calls_helper(each) for each in functions)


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
