"""The video instructions: arithmetic on selected bytes and halves of words.

Since sm_70, ptxas expands each into other instructions. For the scalar ones these differ from the
PTX ISA in saturation, in signs and in merging, and what follows is what a GPU computes.
"""

from collections.abc import Callable

from ptxtool.emulator.instructions.table import rule
from ptxtool.emulator.translate.operation import Operation
from ptxtool.emulator.translate.values import S32, S64, TYPES, U32, U64, Type, Value, join

_TWO, _THREE = "u32 s32, u32 s32", "u32 s32, u32 s32, u32 s32"
_COMPARISONS = {"eq": "eq", "ne": "ne", "lt": "slt", "le": "sle", "gt": "sgt", "ge": "sge"}
_OPERATIONS: dict[str, Callable[[Value, Value], Value]] = {
    "add": Value.__add__,
    "sub": Value.__sub__,
    "absdiff": lambda a, b: abs(a - b),
    "min": Value.min,
    "max": Value.max,
    "avrg": lambda a, b: a + b + (a + b >= 0).cast(a.type) >> 1,
    "shl": Value.__lshift__,
    "shr": Value.__rshift__,
}
_SHIFTS = ("vshl", "vshr")
_WIDTHS = {"b": 8, "h": 16, "": 32}


def _selected(op: Operation, index: int) -> tuple[str, str]:
    """An operand, and what follows its dot."""
    register, _, selector = op.operand(index).partition(".")
    if selector and (selector[0] not in "bh" or not selector[1:].isdigit()):
        raise op.refusal()
    return register, selector


def _part(op: Operation, word: Value, bits: int, index: int, type: Type) -> Value:
    if bits * index >= word.type.bits:
        raise op.refusal()
    return (word >> bits * index).cast(TYPES[f"{type.kind}{bits}"]).cast(S64)


def _scalar_source(op: Operation, index: int, type: Type) -> Value:
    register, selector = _selected(op, index)
    word = op.read(register.removeprefix("-") if op.name == "vmad" else register, U32)
    return _part(op, word, _WIDTHS[selector[:1]], int(selector[1:] or 0), type)


def _saturated(value: Value, bits: int, type: Type) -> Value:
    lowest = -(1 << bits - 1) if type.kind == "s" else 0
    return value.max(lowest).min(lowest + (1 << bits) - 1)


def _scalar_saturated(op: Operation, value: Value, bits: int) -> Value:
    if op.name in _SHIFTS:
        return _saturated(value << 30 >> 30, 32, op.type)  # of 34 bits
    if bits == 32 and op.type is S32:
        return _saturated(value, 32, op.type)
    if bits == 32:
        return value.max(0)
    return value.cast(U64).min((1 << bits - (op.type is S32)) - 1).cast(S64)


def _computed(op: Operation, a: Value, b: Value) -> Value:
    name = op.name[1:].rstrip("24")
    if name == "set":
        return a.compare(_COMPARISONS[op.which(" ".join(_COMPARISONS))], b).cast(a.type)
    if op.name in _SHIFTS:
        b = b.min(32) if op.which("clamp wrap") == "clamp" else b & 31
    return _OPERATIONS[name](a, b)


def _merged(word: Value, part: Value, bits: int, index: int) -> Value:
    mask = (1 << bits) - 1 << bits * index
    return word & ~mask | part.cast(U32) << bits * index & mask


@rule("vadd vsub vabsdiff vmin vmax", _THREE, "sat add min max")
@rule("vshl vshr", "u32 s32, u32 s32, u32", "sat clamp wrap add min max")
@rule("vset", _TWO, f"{' '.join(_COMPARISONS)} add min max")
def _scalar(op: Operation) -> None:
    target, selector = _selected(op, 0)
    a, b = (_scalar_source(op, index, type) for index, type in enumerate(op.types[-2:], 1))
    result, bits = _computed(op, a, b), _WIDTHS[selector[:1]]
    if saturates := op.has("sat"):
        result = _scalar_saturated(op, result, bits)
    if second := op.which("add min max", ""):
        if op.name in ("vadd", "vsub") or (op.name in _SHIFTS and saturates):
            result = result.cast(S32).cast(S64)
        third, wide = op.source(3, op.type), S64 if op.type is S32 else U64
        result = _OPERATIONS[second](result.cast(wide), third.cast(wide))
    elif selector:
        result = result >> 16 if selector == "h1" else result
        result = _merged(op.source(3, U32), result, bits, int(selector[1:]))
    op.write(target, result.cast(U32))


@rule("vmad", _THREE, "po sat shr7 shr15")
def _multiply_and_add(op: Operation) -> Value:
    minus_a, minus_b, minus_c = (op.operand(index)[0] == "-" for index in (1, 2, 3))
    type = S32 if minus_a != minus_b or minus_c or S32 in op.types[1:] else U32
    a, b = (_scalar_source(op, n, op.types[n]).cast(S32).cast(S64) for n in (1, 2))
    c = op.read(op.operand(3).removeprefix("-"), S32).cast(S64)
    result = (-a if minus_a != minus_b else a) * b + (-c if minus_c else c) + int(op.has("po"))
    result = result.cast(S64 if type is S32 else U64) >> int(op.which("shr7 shr15", "shr0")[3:])
    return (_saturated(result.cast(S64), 32, type) if op.has("sat") else result).cast(U32)


@rule("vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2", _THREE, "sat add")
@rule("vadd4 vsub4 vavrg4 vabsdiff4 vmin4 vmax4", _THREE, "sat add")
@rule("vset2 vset4", _TWO, f"{' '.join(_COMPARISONS)} add")
def _packed(op: Operation) -> None:
    count = int(op.name[-1])
    (target, mask), (a, from_a), (b, from_b) = (_selected(op, index) for index in range(3))
    bits, both = 32 // count, join([op.read(a, U32), op.read(b, U32)])
    # A selector lists the highest lane first.
    picks_a = [*map(int, from_a[:0:-1])] or range(count)
    picks_b = [*map(int, from_b[:0:-1])] or range(count, 2 * count)
    lanes = [*map(int, mask[1:])] or range(count)
    if len(picks_a) != count or len(picks_b) != count or max(lanes) >= count:
        raise op.refusal()
    result = op.source(3, U32)
    for lane in lanes:
        left = _part(op, both, bits, picks_a[lane], op.types[-2])
        part = _computed(op, left, _part(op, both, bits, picks_b[lane], op.types[-1]))
        part = _saturated(part, bits, op.type) if op.has("sat") else part
        result = result + part.cast(U32) if op.has("add") else _merged(result, part, bits, lane)
    op.write(target, result)
