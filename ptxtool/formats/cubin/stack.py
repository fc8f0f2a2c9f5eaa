"""How much stack to give a kernel whose need NVIDIA's tools cannot bound."""

from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from ptxtool.formats.cubin.functions import Attribute, Function
from ptxtool.support.graphs import components, is_cycle, on_cycles

MAX_STACK_SIZE = 512 << 10  # the hardware's limit
FOR_ALLOCA = 16 << 10
# A sort or a balanced tree of four billion items goes no deeper. Large frames get fewer levels.
_LEVELS, _FEWEST_LEVELS, _FOR_LEVELS = 64, 8, 64 << 10


class StackNeed(NamedTuple):
    fixed: int  # bytes, with each function called once
    per_level: int  # the largest frame that can recur
    recurring: str  # whose that is
    has_alloca: bool

    @property
    def levels(self) -> int:
        return max(_FEWEST_LEVELS, min(_LEVELS, _FOR_LEVELS // max(self.per_level, 1)))

    @property
    def to_set(self) -> int:
        size = self.fixed + self.levels * self.per_level + FOR_ALLOCA * self.has_alloca
        return min(MAX_STACK_SIZE, -(-size // 1024) * 1024)


def stack_need(kernel: Function) -> StackNeed:
    deepest: dict[Function, int] = {}
    recurring: list[tuple[int, str]] = []
    callees = attrgetter("callees")
    for group in components([kernel], callees):
        has_cycle = is_cycle(group, callees)
        frames = [frame for each in group for frame in _frames(each)]
        recurring += [(size, name) for size, name, recurs in frames if recurs or has_cycle]
        below = (deepest.get(callee, 0) for each in group for callee in each.callees)
        deepest |= dict.fromkeys(group, max(below, default=0) + sum(each[0] for each in frames))
    has_alloca = any(each.has_alloca for each in deepest)
    return StackNeed(deepest[kernel], *max(recurring, default=(0, "")), has_alloca)


def _frames(function: Function) -> Iterator[tuple[int, str, bool]]:
    """Its own, and those of the copies inside it, which the call graph leaves out. Each has a size,
    a name, and whether it is on a cycle among the copies."""
    yield function.figures.get(Attribute.FRAME_SIZE, 0), function.name, False
    if not function.copies:
        return
    starts = [0, *sorted(function.copies)]

    def owner(offset: int) -> int:
        return starts[bisect_right(starts, offset) - 1]

    callees: dict[int, list[int]] = {start: [] for start in starts}
    for at, target in function.code.calls():
        callees[owner(at)] += [target] if target in callees else []
    cyclic = on_cycles(starts, callees.__getitem__)
    for at, size in function.code.allocations.items():
        if owner(at) and size <= MAX_STACK_SIZE:
            yield int(size), function.copies[owner(at)], owner(at) in cyclic
