"""A slice is the part of one input that one partition needs, under the link's names."""

from typing import NamedTuple

from ptxtool.legalize.names import inside_llvm
from ptxtool.link.resolve.program import Definition, Unit
from ptxtool.link.split.partitions import Partition


class Binding(NamedTuple):
    """What a name in an input stands for."""

    name: str
    space: int
    offset: int
    declaration: str  # empty for a symbol in PTX or a cubin: the input's own will do
    adapt_calls: bool


class Slice(NamedTuple):
    digest: str
    roles: dict[str, str]  # of the definitions to take, by the input's names for them
    names: dict[str, str]  # and what they are called from here on
    bindings: dict[str, Binding | None]


def slices_of(partition: Partition) -> dict[Unit, Slice]:
    """In a fixed order: a slice is part of a cache key, and decides the order of the output."""
    by_unit: dict[Unit | None, list[Definition]] = {}
    for definition in partition:
        by_unit.setdefault(definition.unit, []).append(definition)
    present = sorted(filter(None, by_unit), key=lambda unit: (unit.summary.source, unit.digest))
    return {unit: _slice(unit, by_unit[unit], partition) for unit in present}


def _slice(unit: Unit, definitions: list[Definition], partition: Partition) -> Slice:
    piece = Slice(unit.digest, {}, {}, {})
    for definition in sorted(definitions, key=lambda each: each.symbol.name):
        symbol = definition.symbol
        piece.roles[symbol.name] = partition[definition]
        piece.names[symbol.name] = inside_llvm(definition.name)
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
            )
    return piece
