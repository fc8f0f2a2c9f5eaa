"""mma and wmma.mma: D = A B + C."""

from collections.abc import Sequence

from ptxtool.emulator.abi import FRAGMENT_BYTES, Collective, Fragment, Product
from ptxtool.emulator.instructions.formats import FORMATS
from ptxtool.emulator.instructions.table import rule
from ptxtool.emulator.instructions.tensor import layouts, tables
from ptxtool.emulator.instructions.tensor.layouts import Layout
from ptxtool.emulator.translate.operation import Operation
from ptxtool.emulator.translate.values import TYPES, U32, Type
from ptxtool.formats.ptx.literals import integer

_SUMS, _FACTORS = "f16 f32 f64 s32", "f16 bf16 tf32 f64 e4m3 e5m2 s8 u8 s4 u4 b1"
_TYPES = f"{_SUMS}, {_FACTORS}, {_FACTORS}, {_SUMS}"
_COMMON = "sync aligned row col satfinite rn xor and popc"
_SHAPES = " ".join(f"m{m}n8k{4 << size}" for m in (8, 16) for size in range(7))
_METADATA = 4  # the part of the buffer, after D, A, B and C


def _multiply(op: Operation, types: Sequence[Type], places: Sequence[Layout], how: Product) -> None:
    """The types and layouts are in the order of the operands."""
    how.m, how.n, how.k = tables.shape_of(op)
    how.is_xor, how.saturates = op.has("xor"), op.has("satfinite")
    sizes = [len(layout[0]) * type.bits // 8 for type, layout in zip(types, places, strict=True)]
    if not all(4 <= size <= FRAGMENT_BYTES for size in sizes) or (
        how.saturates and types[0].kind != "s"
    ):
        raise op.refusal()
    for index, (name, type, layout) in enumerate(zip("dabc", types, places, strict=True)):
        fragment = Fragment(
            offset=index * FRAGMENT_BYTES,
            count=len(layout[0]),
            places=tables.indices(layout, how.k if name == "a" else how.n),
            bits=type.bits,
            is_signed=type.kind == "s",
            fraction=FORMATS[type.name].fraction if type.name in FORMATS else 0,
            has_infinity=type.name != "e4m3",
        )
        setattr(how, name, tables.kept(fragment))
        if index:
            tables.put(op, index, sizes[index], type, tables.part(op, index))
    tables.meet(op, Collective.MULTIPLY, how)
    tables.take(op, 0, sizes[0], types[0], tables.part(op, 0))


@rule("mma", _TYPES, f"{_COMMON} {_SHAPES} sp sp::ordered_metadata")
def _mma(op: Operation) -> None:
    (m, n, k), (d, a, b, c), how = tables.shape_of(op), op.types, Product(batches=1)
    order = [word == "row" for word in op.opcode.split(".") if word in ("row", "col")]
    if (m, k, a.name) == (8, 4, "f16") and len(order) == 2:
        by_rows = zip("cabc", (d.bits == 16, *order, c.bits == 16), strict=True)
        return _multiply(
            op, op.types, [layouts.in_quads(*each) for each in by_rows], Product(batches=4)
        )
    if order != [True, False] or k * a.bits not in (128, 256, 512, 1024):
        raise op.refusal()
    left, sums = layouts.left(m, k, a.bits), layouts.accumulator(m, n)
    if op.has("sp") or op.has("sp::ordered_metadata"):
        left, selectors = layouts.sparse(k, a.bits, integer(op.operand(5)))
        how.selectors, how.step = tables.indices(selectors, 256), {32: 1, 4: 4}.get(a.bits, 2)
        how.metadata = _METADATA * FRAGMENT_BYTES
        tables.put(op, 4, 4, U32, tables.part(op, _METADATA))
    _multiply(op, op.types, [sums, left, layouts.right(k, n, b.bits), sums], how)


@rule("wmma", "f16 f32, f16 f32", f"mma {_COMMON} {tables.WMMA_SHAPES}")
@rule("wmma", _TYPES, f"mma {_COMMON} {tables.WMMA_SHAPES}")
def _wmma(op: Operation) -> None:
    types = op.types if len(op.types) == 4 else (op.type, TYPES["f16"], TYPES["f16"], op.types[1])
    shape = tables.shape_of(op)
    places = [
        tables.wmma_layout(name, shape, type) for name, type in zip("dabc", types, strict=True)
    ]
    _multiply(op, types, places, Product(batches=1))
