"""Integer arithmetic."""

from ptxtool.emulator.instructions.table import INTEGERS, SIGNED, formula, rule
from ptxtool.emulator.translate.frame import CARRY
from ptxtool.emulator.translate.operation import Operation
from ptxtool.emulator.translate.values import PRED, S32, S64, TYPES, Type, Value, doubled, join

WORDS = "u32 s32 u64 s64"

formula("add", INTEGERS, lambda a, b: a + b)
formula("sub", INTEGERS, lambda a, b: a - b)
formula("neg", SIGNED, lambda a: -a)
formula("abs", SIGNED, lambda a: abs(a))
formula("sad", INTEGERS, lambda a, b, c: a.max(b) - a.min(b) + c)


def saturated(value: Value, type: Type) -> Value:
    """The nearest value that the type can hold."""
    own = value.type
    if (highest := (1 << type.bits - (type.kind == "s")) - 1) < (1 << own.bits - (own.kind == "s")):
        value = value.min(highest)
    if own.kind == "s" and (type.kind != "s" or type.bits < own.bits):
        value = value.max(-highest - 1 if type.kind == "s" else 0)
    return value.cast(type)


@rule("add sub", "s32", "sat")
def _saturating(op: Operation) -> Value:
    a, b = op.sources(2)
    return a.intrinsic(f"s{op.name}.sat", b)


@rule("add min max", f"{INTEGERS} u16x2 s16x2", "relu")
def _lane_by_lane(op: Operation) -> Value:
    element = TYPES[op.type.element or op.type.name]
    combine = {"add": Value.__add__, "min": Value.min, "max": Value.max}[op.name]
    lanes = map(combine, *(source.split(element) for source in op.sources(2)), strict=True)
    return join([lane.max(0) if op.has("relu") else lane for lane in lanes])


def _with_carry(op: Operation, a: Value, b: Value, *, subtract: bool = False) -> Value:
    wide = doubled(a.bits().type)
    a, b = a.bits().cast(wide), b.bits().cast(wide)
    if op.name in ("addc", "subc", "madc"):
        b += op.frame.get(CARRY, PRED).cast(wide)
    total = a - b if subtract else a + b
    if op.has("cc"):
        op.frame.set(CARRY, (total >> op.type.bits).ne(0))
    return total.cast(op.type)


@rule("add addc sub subc", WORDS, "cc")
def _extended_precision(op: Operation) -> Value:
    a, b = op.sources(2)
    return _with_carry(op, a, b, subtract=op.name.startswith("sub"))


def _product(op: Operation) -> Value:
    a, b = op.sources(2)
    part = op.which("lo hi wide")
    if op.name.endswith("24"):
        a, b = (((each << 8) >> 8).cast(doubled(op.type)) for each in (a, b))
        return (a * b >> (16 if part == "hi" else 0)).cast(op.type)
    if part == "lo":
        return a * b
    whole = a.cast(doubled(op.type)) * b.cast(doubled(op.type))
    return whole if part == "wide" else (whole >> op.type.bits).cast(op.type)


rule("mul", INTEGERS, "lo hi wide")(_product)
rule("mul24", "u32 s32", "lo hi")(_product)


@rule("mad", INTEGERS, "lo hi wide")
@rule("mad madc", WORDS, "lo hi cc")
@rule("mad24", "u32 s32", "lo hi")
@rule("mad mad24", "s32", "hi sat")
def _multiply_add(op: Operation) -> Value:
    product = _product(op)
    addend = op.source(3, product.type)
    if op.has("cc") or op.name == "madc":
        return _with_carry(op, product, addend)
    return (
        saturated(product.cast(S64) + addend.cast(S64), S32) if op.has("sat") else product + addend
    )


@rule("div rem", INTEGERS)
def _divide(op: Operation) -> Value:
    """A GPU does not trap: dividing by zero gives a value that the ISA leaves open."""
    a, b = op.sources(2)
    by_zero = undefined = b.eq(0)
    if op.type.kind == "s":
        undefined |= a.eq(1 << op.type.bits - 1) & b.eq(-1)
    b = b.unless(undefined, 1)
    return (a / b if op.name == "div" else a % b).unless(by_zero, -1)


@rule("dp4a", "u32 s32, u32 s32")
@rule("dp2a", "u32 s32, u32 s32", "lo hi")
def _dot_product(op: Operation) -> Value:
    left = op.source(1).split(TYPES[f"{op.type.kind}{8 if op.name == 'dp4a' else 16}"])
    right = op.source(2).split(TYPES[f"{op.types[1].kind}8"])
    if op.name == "dp2a":
        right = right[2:] if op.which("lo hi") == "hi" else right[:2]
    return sum(
        (a.cast(S32) * b.cast(S32) for a, b in zip(left, right, strict=True)), op.source(3, S32)
    )
