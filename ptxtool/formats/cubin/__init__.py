"""Read a cubin: its architecture, its debug information, and what each kernel uses."""

import math
import re
from typing import NamedTuple

from ptxtool.formats.cubin.functions import Attribute, Function, Parameter, read_functions
from ptxtool.formats.cubin.stack import StackNeed, stack_need
from ptxtool.formats.elf import Elf, refusing_damage
from ptxtool.support.graphs import on_cycles, reach
from ptxtool.target.arch import Arch

UNBOUNDED = math.inf
RESERVED_SHARED = 1024  # of each block's shared memory, for the driver, since sm_80
_NO_STACK_SIZE = 0xFFFFFFFF
_MARKS_SPILLS_SINCE = 129  # CUDA 12.9 does, and 12.1 does not
_MARKS_RECURSION_SINCE = 135  # CUDA 13.5 does, and 13.0 does not


class Kernel(NamedTuple):
    """Its figures include all that it calls. None is unknown."""

    name: str
    registers: int | None = None
    spills: int | None = None
    stack: float | None = None  # a whole number, or UNBOUNDED
    shared: int | None = None
    constant: int | None = None
    barriers: int = 0
    max_threads: int | None = None
    required_threads: int | None = None
    parameters: tuple[Parameter, ...] = ()
    stack_need: StackNeed | None = None  # if `stack` is unbounded


class Cubin(NamedTuple):
    arch: Arch
    debug: str  # none, lines or full
    kernels: list[Kernel]
    toolkit: int  # 129 is CUDA 12.9; 0 if it is not recorded


def read_cubin(data: bytes, name: str) -> Cubin:
    """`name` is for messages."""
    with refusing_damage(f"{name} is a damaged cubin", "build it again"):
        elf = Elf(data)
        arch, toolkit = _origin(elf)
        functions = read_functions(elf, arch.number)
        kernels = [_kernel(each, elf, arch, toolkit) for each in functions if each.is_kernel]
    lines = "lines" if elf.size_of(".debug_line") else "none"
    debug = "full" if elf.size_of(".debug_info") else lines
    return Cubin(arch, debug, sorted(kernels, key=lambda kernel: kernel.name), toolkit)


def _origin(elf: Elf) -> tuple[Arch, int]:
    """The architecture, and the toolkit's release: 129 is 12.9."""
    if elf.abi < 8:
        return Arch(elf.flags & 0xFF, "a" if elf.flags & 0x800 else ""), elf.version
    commands = elf.data(".note.nv.tkinfo")
    suffix = re.search(rb"-arch[ =]sm_\d+([af]?)", commands)
    releases = [int(a + b) for a, b in re.findall(rb"release (\d\d)\.(\d)", commands)]
    arch = Arch(elf.flags >> 8 & 0xFF, suffix[1].decode() if suffix else "")
    return arch, min(releases, default=0)


def _kernel(kernel: Function, elf: Elf, arch: Arch, toolkit: int) -> Kernel:
    if Attribute.REGISTERS not in kernel.figures:
        raise ValueError("a kernel has no register count")
    if elf.is_relocatable and (kernel.callees or kernel.calls_indirectly):
        return Kernel(kernel.name)  # the link decides
    called = list(reach([kernel], _callees))
    stack = _stack(kernel, called, elf, toolkit)
    # Bank 3 holds the module's __constant__ variables, and bank 2 the compiler's own tables.
    banks = [".nv.constant3", *(f".nv.constant2.{function.name}" for function in called)]
    return Kernel(
        kernel.name,
        kernel.figures[Attribute.REGISTERS],
        _spills(called, toolkit) if stack != 0 else 0,
        stack,
        None if elf.is_relocatable else _shared(kernel, elf, arch),
        sum(map(elf.size_of, banks)),
        kernel.barriers,
        kernel.threads(Attribute.MAX_THREADS),
        kernel.threads(Attribute.REQUIRED_THREADS),
        kernel.parameters,
        stack_need(kernel) if stack == UNBOUNDED else None,
    )


def _stack(kernel: Function, called: list[Function], elf: Elf, toolkit: int) -> float | None:
    size = kernel.figures.get(Attribute.FRAME_SIZE if elf.is_relocatable else Attribute.STACK_SIZE)
    # The recorded size can be too small: nvlink overlooks alloca, and older ptxas recursion too.
    grows = any(function.has_alloca for function in called)
    recurses = toolkit < _MARKS_RECURSION_SINCE and _recurses(kernel, called, size)
    return UNBOUNDED if size == _NO_STACK_SIZE or grows or recurses else size


def _recurses(kernel: Function, called: list[Function], size: int | None) -> bool:
    # The call graph leaves out the copies in a kernel. Their frames count, unless they recur.
    moves = kernel.code.allocations
    own = [move for at, move in moves.items() if at < kernel.copies_at]
    if len(own) < len(moves) and sum(own) == size:
        return True
    return bool(on_cycles(called, _callees))


def _callees(function: Function) -> list[Function]:
    return function.callees


def _spills(called: list[Function], toolkit: int) -> int | None:
    known = [function.spills for function in called if function.spills is not None]
    if len(known) < len(called) or (toolkit < _MARKS_SPILLS_SINCE and not any(known)):
        return None
    return sum(known)


def _shared(kernel: Function, elf: Elf, arch: Arch) -> int:
    size = elf.size_of(f".nv.shared.{kernel.name}")
    return max(size - RESERVED_SHARED, 0) if arch.number >= 90 else size
