"""A slice is the part of one input that one partition needs, under the link's names."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ptxtool.legalize.symbols.names import inside_llvm
from ptxtool.link.resolve.program import Definition, Unit
from ptxtool.link.split.partitions import Partition
from ptxtool.prepare.summary import KERNEL


class Binding(NamedTuple):
    """What a name in an input stands for."""

    name: str
    space: int
    offset: int
    declaration: str  # empty for a symbol in PTX or a cubin: the input's own will do
    adapt_calls: bool
    is_kernel: bool


class Taken(NamedTuple):
    digest: str
    role: str
    name: str  # from here on


class Slice(NamedTuple):
    """It says nothing of the rest of its input, so an edit there leaves it as it was."""

    taken: dict[str, Taken]  # by the input's name for each definition
    bindings: dict[str, Binding | None]  # None for a weak symbol that nothing defines
    is_first: bool = False  # of an input with full debug information


def first_definitions(partitions: Iterable[Partition]) -> set[Definition]:
    """One for each input with full debug information, which a single partition has if any does."""
    counts = Counter(each for partition in partitions for each in partition)
    firsts = {}
    for each in sorted(counts, key=lambda each: (counts[each], each.number), reverse=True):
        if each.unit and each.unit.summary.debug_info == "full":
            firsts[each.unit] = each
    return set(firsts.values())


def slices_of(partition: Partition, firsts: Collection[Definition]) -> dict[Unit, Slice]:
    """In a fixed order: a slice is part of a cache key, and decides the order of the output."""
    by_unit: dict[Unit | None, list[Definition]] = {}
    for definition in partition:
        by_unit.setdefault(definition.unit, []).append(definition)
    slices = {unit: _slice(each, partition, firsts) for unit, each in by_unit.items() if unit}
    return dict(
        sorted(slices.items(), key=lambda pair: (pair[0].summary.source, [*pair[1].taken.values()]))
    )


def _slice(
    definitions: list[Definition], partition: Partition, firsts: Collection[Definition]
) -> Slice:
    piece = Slice({}, {}, any(each in firsts for each in definitions))
    for definition in sorted(definitions, key=lambda each: each.number):
        symbol = definition.symbol
        piece.taken[symbol.name] = Taken(
            symbol.digest, partition[definition], inside_llvm(definition.name)
        )
        for name, (target, offset) in definition.uses.items():
            if target is None:
                piece.bindings[name] = None
                continue
            other, earlier = target.symbol, piece.bindings.get(name)
            shapes = symbol.call_shapes.get(name, ())
            adapt = bool(other.shape) and any(shape != other.shape for shape in shapes)
            piece.bindings[name] = Binding(
                inside_llvm(target.name),
                other.space,
                offset,
                other.declaration,
                adapt or bool(earlier and earlier.adapt_calls),
                other.kind == KERNEL,
            )
    return piece
