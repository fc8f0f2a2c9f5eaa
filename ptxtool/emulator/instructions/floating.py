"""Floating-point arithmetic. The approximate instructions give the nearest value."""

from collections.abc import Callable
from functools import reduce

from ptxtool.emulator.instructions import formats
from ptxtool.emulator.instructions.table import FLOATS, HALVES, ROUNDINGS, formula, rule
from ptxtool.emulator.translate.operation import Operation
from ptxtool.emulator.translate.values import F32, F64, PRED, Type, Value, join

_NEAREST: dict[str, Callable[..., Value]] = {
    "fadd": Value.__add__,
    "fsub": Value.__sub__,
    "fmul": Value.__mul__,
    "fdiv": Value.__truediv__,
    "fma": lambda a, b, c: a.intrinsic("fma", b, c),
    "sqrt": lambda a: a.intrinsic("sqrt"),
}
_FUNCTIONS = {"sin": "sin", "cos": "cos", "lg2": "log2", "ex2": "exp2", "tanh": "tanh"}
_CLASSES = {  # as masks for llvm.is.fpclass; PTX counts zero as normal
    "finite": 0x1F8,
    "infinite": 0x204,
    "number": 0x3FC,
    "notanumber": 0x003,
    "normal": 0x168,
    "subnormal": 0x090,
}

formula("copysign", FLOATS, lambda a, b: b.intrinsic("copysign", a))


def lanes_of(op: Operation, index: int, type: Type) -> list[Value]:
    """A source's one or two numbers, as f32 or f64, after .ftz."""
    source = op.source(index, type)
    lanes = source.split(formats.element_of(type)) if type.element else [source]
    return [formats.widened(formats.flushed(lane) if op.has("ftz") else lane) for lane in lanes]


def _each_lane(op: Operation, count: int, compute: Callable[..., Value]) -> Value:
    element = formats.element_of(op.type)
    results = []
    for result in map(compute, *(lanes_of(op, i + 1, op.type) for i in range(count)), strict=True):
        if op.has("sat"):
            result = formats.clamped(result)
        if op.has("relu"):
            result = formats.rectified(result)
        if element.kind == "h":
            result = formats.narrowed(result, element)
        results.append(formats.flushed(result) if op.has("ftz") else result)
    return join(results)


def _compute(op: Operation, operation: str, *operands: Value) -> Value:
    mode = op.which(ROUNDINGS, "rn")
    if formats.element_of(op.type).name == "bf16" and operation == "fma":
        return formats.rounded_to_odd(operation, *operands)  # even an f64 cannot hold this sum
    if mode == "rn":
        return _NEAREST[operation](*operands)
    return formats.rounded(operation, mode, operands[0].type, *operands)


@rule("add sub mul", f"{FLOATS} f32x2", f"{ROUNDINGS} ftz sat")
@rule("add sub mul", HALVES, "rn ftz sat")
@rule("div", FLOATS, f"{ROUNDINGS} ftz full")
def _arithmetic(op: Operation) -> Value:
    return _each_lane(op, 2, lambda a, b: _compute(op, f"f{op.name}", a, b))


@rule("add sub fma", "f32, f16 bf16", f"{ROUNDINGS} sat")
def _mixed_precision(op: Operation) -> Value:
    """The last source is a float, and those before it are narrow."""
    last, operation = (3, "fma") if op.name == "fma" else (2, f"f{op.name}")
    narrow = (formats.widened(op.source(index, op.types[1])) for index in range(1, last))
    result = _compute(
        op, operation, *(each.convert("fptrunc", F32) for each in narrow), op.source(last)
    )
    return formats.clamped(result) if op.has("sat") else result


@rule("div", "f32", "approx ftz")
def _quick_divide(op: Operation) -> Value:
    def divide(a: Value, b: Value) -> Value:
        # It multiplies by the reciprocal, which is flushed to zero for so large a divisor.
        return (a / b).unless(abs(b) > 2.0**126, a * b.like(0).intrinsic("copysign", b))

    return _each_lane(op, 2, divide)


@rule("fma mad", f"{FLOATS} f32x2", f"{ROUNDINGS} ftz sat")
@rule("fma", HALVES, "rn ftz sat relu")
def _fused(op: Operation) -> Value:
    return _each_lane(op, 3, lambda a, b, c: _compute(op, "fma", a, b, c))


@rule("sqrt", FLOATS, f"{ROUNDINGS} approx ftz")
def _root(op: Operation) -> Value:
    return _each_lane(op, 1, lambda a: _compute(op, "sqrt", a))


@rule("rcp", FLOATS, f"{ROUNDINGS} approx ftz")
@rule("rsqrt", FLOATS, "approx ftz")
def _reciprocal(op: Operation) -> Value:
    def exact(a: Value) -> Value:
        if op.name == "rcp":
            return _compute(op, "fdiv", a.like(1), a)
        return _in_double(a, lambda x: x.like(1) / x.intrinsic("sqrt"))

    def upper_word(a: Value) -> Value:
        high = (a.bits() & -1 << 32).cast(F64).unless(a.is_nan(), a)
        return (exact(high).bits() & -1 << 32).cast(F64)

    gross = op.type is F64 and op.has("approx") and op.has("ftz")
    return _each_lane(op, 1, upper_word if gross else exact)


@rule("sin cos lg2", "f32", "approx ftz")
@rule("ex2 tanh", f"f32 {HALVES}", "approx ftz")
def _function(op: Operation) -> Value:
    name = _FUNCTIONS[op.name]
    return _each_lane(op, 1, lambda a: _in_double(a, lambda x: x.intrinsic(name)))


def _in_double(a: Value, compute: Callable[[Value], Value]) -> Value:
    return compute(a) if a.type is F64 else compute(a.convert("fpext", F64)).convert("fptrunc", F32)


@rule("abs neg", f"{FLOATS} {HALVES}", "ftz")
def _sign(op: Operation) -> Value:
    def change(x: Value) -> Value:
        # The ISA promises no NaN's bits, except that abs.f64 keeps them all.
        changed = abs(x) if op.name == "abs" else -x
        return changed.unless(x.is_nan(), x if op.type.name == "f64" else float("nan"))

    return _each_lane(op, 1, change)


@rule("min max", f"{FLOATS} {HALVES}", "ftz NaN xorsign abs")
def _extreme(op: Operation) -> Value:
    intrinsic = f"{op.name}imum" if op.has("NaN") else f"{op.name}imumnum"

    def choose(*values: Value) -> Value:
        candidates = map(abs, values) if op.has("abs") else values
        result: Value = reduce(lambda a, b: a.intrinsic(intrinsic, b), candidates)
        if op.has("xorsign"):
            signs = (values[0].bits() ^ values[1].bits()).cast(result.type)
            return result.intrinsic("copysign", signs)
        return result

    return _each_lane(op, 3 if op.count == 4 else 2, choose)


@rule("testp", FLOATS, " ".join(_CLASSES))
def _classify(op: Operation) -> Value:
    mask = _CLASSES[op.which(" ".join(_CLASSES))]
    return op.code.call(PRED, "llvm.is.fpclass", op.source(1), f"i32 {mask}")
