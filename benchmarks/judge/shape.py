"""The figures of one kernel that predict its time.

Nothing says how often a loop runs, and two compilers unroll differently. So each figure is one that
unrolling does not distort: a maximum, or a ratio of two counts in which loops weigh more.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from judge.listing import Instruction, Kernel

_ROUNDS = 10  # assumed for every loop
_LOADS, _STACK = ("LDG", "LD", "TEX", "TLD"), ("LDL", "STL")
_ACCESSES = (*_LOADS, "LDS", "STG", "ST", "STS")
# What the source asks for, and no compiler can do with less of.
_WORK = """FADD FMUL FFMA FSETP FMNMX DADD DMUL DFMA DSETP HADD2 HMUL2 HFMA2 MUFU HMMA IMMA DMMA
    HGMMA SHFL ATOM ATOMG ATOMS RED REDG BAR IDP POPC"""
_HIDDEN_BY_A_BYTE = 10  # instructions that an H100 can issue for each byte of its memory
_REGISTER_FILE, _MOST_WARPS = 512, 64  # of each lane of a scheduler; of a multiprocessor


class Shape(NamedTuple):
    stack_share: float  # of its instructions
    loads_in_flight: int  # the most bytes that a thread asks for before it waits
    loads_in_a_loop: bool
    access_width: float  # the mean, in bytes
    overhead: float  # instructions for each unit of work
    is_bound_by_memory: bool
    warps: int  # that its registers leave room for


def shape_of(kernel: Kernel) -> Shape:
    code = _without_helpers(kernel.code)
    loops = _loops(code)
    depths = [sum(start <= each.address <= end for start, end in loops) for each in code]
    counts, moved = Counter[str](), 0
    for each, depth in zip(code, depths, strict=True):
        counts[each.name] += _ROUNDS**depth
        moved += _ROUNDS**depth * each.width * (each.name in _ACCESSES)
    total, accesses = counts.total(), sum(counts[name] for name in _ACCESSES)
    work = sum(counts[name] for name in _WORK.split()) + moved / 4
    return Shape(
        stack_share=sum(counts[name] for name in _STACK) / total,
        loads_in_flight=max(_in_flight(code), default=0),
        loads_in_a_loop=any(
            d and each.name in _LOADS for each, d in zip(code, depths, strict=True)
        ),
        access_width=moved / accesses if accesses else 4,
        overhead=total / max(work, 1),
        is_bound_by_memory=not loops and total < _HIDDEN_BY_A_BYTE * moved,
        warps=min(_MOST_WARPS, _REGISTER_FILE // (-(-kernel.registers // 8) * 8) * 4),
    )


def _without_helpers(code: Sequence[Instruction]) -> Sequence[Instruction]:
    """The functions that follow a kernel are mostly ptxas's rare paths, such as a division's."""
    starts = sorted({0, *(each.target for each in code if each.name == "CALL" and each.target)})
    parts = [list(part) for _, part in groupby(code, lambda each: bisect(starts, each.address))]
    own = (part for part in parts if part is parts[0] or any(e.name in _ACCESSES for e in part))
    return [each for part in own for each in part if each.name != "NOP"]


def _loops(code: Sequence[Instruction]) -> list[tuple[int, int]]:
    """A plain jump back from beyond the last exit only returns from a rare path."""
    last = max((each.address for each in code if each.name in ("EXIT", "RET")), default=0)
    ends = {
        each.target: each.address
        for each in code
        if each.name == "BRA" and each.target is not None and each.target < each.address
        if each.address <= last + 16 or each.is_guarded
    }
    return list(ends.items())


def _in_flight(code: Sequence[Instruction]) -> Iterator[int]:
    pending: list[tuple[range, int]] = []
    for each in code:
        registers = each.registers
        read = registers[each.name in _LOADS :]
        needed = [at for at, (own, _) in enumerate(pending) if any(r in own for r in read)]
        # Loads come back in order, and a loop's next round starts afresh.
        pending = pending[max(needed, default=-1) + 1 :]
        if each.name in _LOADS and registers:
            pending.append((range(registers[0], registers[0] + -(-each.width // 4)), each.width))
            yield sum(width for _, width in pending)
