"""Group clusters of definitions by the hashes of their names, so that an edit or a new kernel
leaves the other partitions as they were.

A program's libraries have partitions of their own, which other programs then find in the cache.
"""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

from ptxtool.link.resolve.program import Definition, Program, addressed_by
from ptxtool.link.resolve.walk import Walk

# What no other program has; what the libraries reach by themselves; what this program asks of them.
OWN, ALWAYS, CHOSEN = range(3)
_NAME_BITS = 32


class Shelf(NamedTuple):
    """Clusters on one shelf come and go together, so they share partitions first."""

    tier: int
    name: str


class Shelves:
    def __init__(self, program: Program) -> None:
        self._program = program
        walk = Walk(self._without_the_programs_own, sees_all_calls=True)
        roots = (each for each, user in program.live.items() if not user and program.is_executable)
        self._always = walk.start_at(filter(_is_not_the_programs, roots)).live
        self._always_addressed = addressed_by(self._always).keys() & self._always.keys()
        # A virtual function comes with all that it brings.
        self._brought_by: dict[Definition | None, str] = {}
        for each, user in program.live.items() if program.is_executable else ():
            if each not in self._always and self.is_shared(each):
                is_slot = user and user.symbol.is_vtable
                self._brought_by[each] = (
                    each.symbol.name if is_slot else self._brought_by.get(user, "")
                )

    def is_shared(self, definition: Definition) -> bool:
        """Kernels are better off with their libraries' code beside them."""
        return self._program.is_executable and bool(definition.unit and definition.unit.is_member)

    def of(self, definition: Definition, *, is_copied: bool) -> Shelf:
        """One that is copied to its callers has a home only for the sake of its address."""
        assert definition.unit
        source = definition.unit.summary.source
        if not self.is_shared(definition):
            return Shelf(OWN, source)
        if definition.symbol.is_vtable:  # which of its slots are filled depends on the program
            return Shelf(CHOSEN, "vtables")
        if definition in (self._always_addressed if is_copied else self._always):
            return Shelf(ALWAYS, source)
        return Shelf(CHOSEN, source + self._brought_by.get(definition, ""))

    @staticmethod
    def _without_the_programs_own(definition: Definition) -> list[Definition]:
        return list(filter(_is_not_the_programs, definition.targets()))


def _is_not_the_programs(definition: Definition) -> bool:
    return bool(definition.unit and (definition.unit.is_member or definition.unit.is_ours))


class Cluster:
    """Definitions that stay together."""

    def __init__(self, shelf: Shelf, first: Definition) -> None:
        self.shelf, self.tier = shelf, shelf.tier
        self.key = _hash(shelf.name) << _NAME_BITS | _place_on_shelf(first)
        self.cost = 0
        self.joined: Cluster | None = None

    def leader(self) -> Cluster:
        cluster = self
        while cluster.joined:
            cluster = cluster.joined
        return cluster


def _place_on_shelf(definition: Definition) -> int:
    """With full debug information any edit recompiles its whole input. So neighbours may as well
    stay together, since they use the same types."""
    unit = definition.unit
    if unit and unit.summary.debug_info == "full":
        return (definition.number << _NAME_BITS) // len(unit.definitions)
    return _hash(definition.symbol.name)


def _hash(text: str) -> int:
    # Multiplying spreads the checksums of names that differ in one digit.
    return zlib.crc32(text.encode(errors="replace")) * 0x9E3779B1 % (1 << _NAME_BITS)


def join(clusters: set[Cluster]) -> None:
    leaders = {each.leader() for each in clusters}
    leader, *others = sorted(leaders, key=lambda each: (each.tier, each.key))
    for other in others:
        other.joined = leader
        leader.cost += other.cost


def grouped(clusters: list[Cluster], size: int, limit: int) -> Iterator[list[Cluster]]:
    """`limit` grows with the program, so libraries keep to `size`."""
    if sum(each.cost for each in clusters) <= size:
        yield clusters
        return
    for tier, most in (OWN, limit), (ALWAYS, 2 * size), (CHOSEN, size):
        crumbs = []  # each would cost more in starting ptxas than in work
        for group in _halved([each for each in clusters if each.tier == tier], most):
            if sum(each.cost for each in group) < most // 8:
                crumbs += group
            else:
                yield group
        yield from _halved(crumbs, most // 2)


def _halved(
    clusters: list[Cluster], limit: int, bit: int = 2 * _NAME_BITS - 1
) -> Iterator[list[Cluster]]:
    if len(clusters) < 2 or bit < 0 or sum(each.cost for each in clusters) <= limit:
        yield from [clusters] if clusters else []
        return
    for side in (0, 1):
        yield from _halved([c for c in clusters if c.key >> bit & 1 == side], limit, bit - 1)
