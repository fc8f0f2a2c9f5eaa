"""Moves between memory and the lanes' fragments. Each lane reads or writes a stretch of a row, and
the warp then sorts out the elements. The warp does so as one, which orders its lanes' accesses."""

from collections.abc import Callable, Iterator

from ptxtool.emulator.abi import FULL_WARP, WARP_SIZE, Collective, Permutation, State
from ptxtool.emulator.instructions.movement import space_of
from ptxtool.emulator.instructions.table import rule
from ptxtool.emulator.instructions.tensor import layouts, tables
from ptxtool.emulator.instructions.tensor.layouts import Layout
from ptxtool.emulator.translate.accesses import Access
from ptxtool.emulator.translate.operation import Operation
from ptxtool.emulator.translate.special import lane
from ptxtool.emulator.translate.values import U32, U64, Value

_TILES = "sync aligned m8n8 x1 x2 x4 trans shared shared::cta"
_WMMA = f"sync aligned row col global shared shared::cta {tables.WMMA_SHAPES}"


class _Move:
    """A matrix in rows, which are cut into stretches that the lanes take in turn."""

    def __init__(self, op: Operation, layout: Layout, columns: int) -> None:
        self._op, bits = op, op.type.bits
        self._size = len(layout[0]) * bits // 8  # of a fragment
        self.stretch = min(16, columns * bits // 8)
        self._unit = min(4, max(1, bits // 8))
        # For each lane, where in the matrix each unit of its fragment is, in bytes.
        self._offsets = [
            [
                (row * columns + column) * bits // 8 + within
                for row, column in own[:: max(1, 8 // bits)]
                for within in range(0, max(1, bits // 8), self._unit)
            ]
            for own in layout
        ]
        self._count = max(map(max, self._offsets)) // self.stretch + 1

    def _holder(self, offset: int) -> tuple[int, int]:
        """The lane that reads or writes a byte, and the unit of its buffer."""
        (turn, owner), within = divmod(offset // self.stretch, WARP_SIZE), offset % self.stretch
        return owner, (turn * self.stretch + within) // self._unit

    def _permute(self, sources: Layout) -> None:
        table = Permutation(self._unit, len(sources[0]), tables.indices(sources, 256))
        tables.meet(self._op, Collective.PERMUTE, table)

    def _synchronise(self) -> None:
        self._op.wait(FULL_WARP << 32 | Collective.SYNC << 8 | State.WARP)

    def _turns(self) -> Iterator[tuple[Value, int]]:
        """Each stretch that is this lane's: its number, and its place in the buffer."""
        for first in range(0, self._count, WARP_SIZE):
            number = lane(self._op.frame).cast(U64) + first
            with self._op.code.when(number < self._count):
                yield number, first // WARP_SIZE * self.stretch

    def load(self, reach: str, address_of: Callable[[Value], Value]) -> None:
        op = self._op
        self._synchronise()
        for number, at in self._turns():
            source = Access(op, reach, address_of(number), self.stretch).read()
            op.frame.copy(op.frame.offset(tables.part(op, 0), at), source, self.stretch)
        self._permute([[self._holder(offset) for offset in own] for own in self._offsets])
        tables.take(op, 0, self._size, op.type, tables.part(op, 1))

    def store(self, reach: str, address_of: Callable[[Value], Value]) -> None:
        op = self._op
        units = -(-self._count // WARP_SIZE) * self.stretch // self._unit
        sources = [[(0, 0)] * units for _ in range(WARP_SIZE)]
        for owner, own in enumerate(self._offsets):
            for unit, (writer, at) in enumerate(map(self._holder, own)):
                sources[writer][at] = owner, unit
        tables.put(op, 1, self._size, op.type, tables.part(op, 0))
        self._permute(sources)
        for number, at in self._turns():
            places = (
                op.frame.offset(tables.part(op, 1), at + half) for half in range(0, self.stretch, 8)
            )
            words = [op.code.value(U64, f"load i64, ptr {place}") for place in places]
            Access(op, reach, address_of(number), self.stretch, writes=True).write(words)
        self._synchronise()


def _tiles(count: int, transposes: bool) -> Layout:
    """Matrices of 8 by 8, one below the other."""
    tile = layouts.accumulator(8, 8)
    tile = layouts.transposed(tile) if transposes else tile
    return [[(8 * n + row, column) for n in range(count) for row, column in own] for own in tile]


@rule("ldmatrix stmatrix", "b16", _TILES)
def _move_tiles(op: Operation) -> None:
    move = _Move(op, _tiles(int(op.which("x1 x2 x4")[1]), op.has("trans")), 8)
    reach, address = op.address(op.name == "ldmatrix", space_of(op))
    (move.load if op.name == "ldmatrix" else move.store)(reach, lambda _: address)


@rule("movmatrix", "b16", "sync aligned m8n8 trans")
def _transpose(op: Operation) -> None:
    sources = [
        [(4 * row + column // 2, column % 2) for row, column in own] for own in _tiles(1, True)
    ]
    tables.put(op, 1, 4, U32, tables.part(op, 0))
    tables.meet(op, Collective.PERMUTE, Permutation(2, 2, tables.indices(sources, 256)))
    tables.take(op, 0, 4, U32, tables.part(op, 1))


@rule("wmma", "f16 bf16 tf32 f32 f64 s32 s8 u8 s4 u4 b1", f"load store a b c d {_WMMA}")
def _move_fragment(op: Operation) -> None:
    matrix, (m, n, k) = op.which("a b c d"), tables.shape_of(op)
    rows, columns = {"a": (m, k), "b": (k, n)}.get(matrix, (m, n))
    layout = tables.wmma_layout(matrix, (m, n, k), op.type)
    if op.which("row col") == "col":
        layout, columns = layouts.transposed(layout), rows
    if len(layout[0]) * op.type.bits not in (32, 64, 128, 256) or columns * op.type.bits < 64:
        raise op.refusal()
    move = _Move(op, layout, columns)
    reach, start = op.address(op.has("load"), space_of(op))
    stride = (
        (op.source(2, U32).cast(U64) if op.count > 2 else start.like(columns)) * op.type.bits / 8
    )
    in_a_row = columns * op.type.bits // 8 // move.stretch

    def address_of(number: Value) -> Value:
        return start + number / in_a_row * stride + number % in_a_row * move.stretch

    (move.load if op.has("load") else move.store)(reach, address_of)
