"""Theoretical occupancy: the share of a multiprocessor's warps that a kernel can keep resident."""

from typing import NamedTuple

from ptxtool.formats.cubin import RESERVED_SHARED, Kernel

WARP = 32
MAX_THREADS = 1024
DEFAULT_SHARED = 48 << 10  # for a block that has not asked for more
_REGISTERS = 64 << 10
_REGISTER_UNIT = 256
_SCHEDULERS = 4  # each has its own share of the registers


class Multiprocessor(NamedTuple):
    warps: int
    blocks: int
    shared_kib: int
    barriers: int | None = None  # they limit blocks since sm_90
    block_registers: int = _REGISTERS


MULTIPROCESSORS = {
    50: Multiprocessor(64, 32, 64),
    52: Multiprocessor(64, 32, 96),
    53: Multiprocessor(64, 32, 64, block_registers=32 << 10),
    60: Multiprocessor(64, 32, 64),
    61: Multiprocessor(64, 32, 96),
    62: Multiprocessor(64, 32, 64, block_registers=32 << 10),
    70: Multiprocessor(64, 32, 96),
    72: Multiprocessor(64, 32, 96),
    75: Multiprocessor(32, 16, 64),
    80: Multiprocessor(64, 32, 164),
    86: Multiprocessor(48, 16, 100),
    87: Multiprocessor(48, 16, 164),
    88: Multiprocessor(48, 16, 100),
    89: Multiprocessor(48, 24, 100),
    90: Multiprocessor(64, 32, 228, 64),
    100: Multiprocessor(64, 32, 228, 64),
    101: Multiprocessor(48, 24, 228, 24),  # CUDA 12's name for sm_110
    103: Multiprocessor(64, 32, 228, 32),
    110: Multiprocessor(48, 24, 228, 24),
    120: Multiprocessor(48, 24, 100, 24),
    121: Multiprocessor(48, 24, 100, 24),
}


class Occupancy(NamedTuple):
    fraction: float
    threads: int  # in each block
    limited_by: str | None


def occupancy(kernel: Kernel, architecture: int, threads: int | None = None) -> Occupancy | None:
    """At the given block size, or else the smallest of the best ones that the kernel allows."""
    if kernel.registers is None or kernel.shared is None or architecture not in MULTIPROCESSORS:
        return None
    most = min(kernel.required_threads or kernel.max_threads or MAX_THREADS, MAX_THREADS)
    if threads and (threads > most or kernel.required_threads not in (None, threads)):
        return Occupancy(0.0, threads, "launch bounds")
    fixed = threads or kernel.required_threads
    sizes = [fixed] if fixed else [*range(WARP, most, WARP), most]
    return max((_at(kernel, architecture, size) for size in sizes), key=lambda at: at.fraction)


def _at(kernel: Kernel, architecture: int, threads: int) -> Occupancy:
    limits = block_limits(kernel, architecture, threads)
    cause = min(limits, key=limits.__getitem__)
    fraction = limits[cause] * _units(threads, WARP) / MULTIPROCESSORS[architecture].warps
    return Occupancy(fraction, threads, cause if fraction < 1 else None)


def block_limits(kernel: Kernel, architecture: int, threads: int) -> dict[str, int]:
    """How many blocks each resource has room for."""
    unit, warps = MULTIPROCESSORS[architecture], _units(threads, WARP)
    limits = {"block size": min(unit.warps // warps, unit.blocks)}
    if kernel.registers:
        of_a_warp = _rounded_up(kernel.registers * WARP, _REGISTER_UNIT)
        schedulers = 2 if architecture == 60 else _SCHEDULERS
        fits = of_a_warp * _rounded_up(warps, _SCHEDULERS) <= unit.block_registers
        resident = _REGISTERS // schedulers // of_a_warp * schedulers
        limits["registers"] = resident // warps if fits else 0
    reserved, step = (RESERVED_SHARED, 128) if architecture >= 80 else (0, 256)
    if shared := _rounded_up((kernel.shared or 0) + reserved, step):
        limits["shared memory"] = (unit.shared_kib << 10) // shared
    if unit.barriers and kernel.barriers:
        limits["barriers"] = unit.barriers // kernel.barriers
    return limits


def block_sizes(most: int) -> list[int]:
    """Largest first; all but that one are whole warps."""
    return [most, *range((most - 1) // WARP * WARP, 0, -WARP)]


def most_threads(kernel: Kernel, architecture: int) -> int:
    """In a block, by its launch bounds and its registers."""
    sizes = block_sizes(
        min(kernel.required_threads or kernel.max_threads or MAX_THREADS, MAX_THREADS)
    )
    return next((n for n in sizes if block_limits(kernel, architecture, n).get("registers", 1)), 0)


def shared_on_request(architecture: int) -> int:
    return (MULTIPROCESSORS[architecture].shared_kib << 10) - RESERVED_SHARED * (architecture >= 80)


def oldest_running(architecture: int) -> int:
    """The first known architecture that is no older, or else the last."""
    return min((n for n in MULTIPROCESSORS if n >= architecture), default=max(MULTIPROCESSORS))


def _units(amount: int, unit: int) -> int:
    return -(-amount // unit)


def _rounded_up(amount: int, unit: int) -> int:
    return _units(amount, unit) * unit
