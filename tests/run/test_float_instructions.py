"""Floating-point instructions against exact rational arithmetic, in every rounding mode."""

import math
import operator
from fractions import Fraction
from functools import partial
from itertools import product

import pytest
from run.forms import ROWS, Form, mismatches
from run.test_integer_instructions import INTEGERS, clamp, number, source

# Exponent bits and fraction bits.
FORMATS = {"f64": (11, 52), "f32": (8, 23), "f16": (5, 10), "bf16": (8, 7)}
FORMATS |= {"tf32": (8, 10), "e5m2": (5, 2), "e4m3": (4, 3)}
MODES = ["rn", "rz", "rm", "rp"]
TO_INTEGER = {"rn": round, "rz": math.trunc, "rm": math.floor, "rp": math.ceil}
TO_INTEGER["rna"] = lambda x: math.trunc(x + Fraction(1 if x > 0 else -1, 2))


def width(t):
    return 1 + sum(FORMATS[t])


def value(bits, t):
    e, m = FORMATS[t]
    exponent, fraction = bits >> m & 2**e - 1, bits % 2**m
    if exponent == 2**e - 1 and (t != "e4m3" or fraction == 7):
        magnitude = math.nan if fraction else math.inf
    else:
        magnitude = math.ldexp(fraction + 2**m * (exponent > 0), max(exponent, 1) - bias(t) - m)
    return -magnitude if bits >> e + m & 1 else magnitude


def bias(t):
    return 2 ** (FORMATS[t][0] - 1) - 1


def nearest(exact, t, mode="rn", finite=False):
    """A float or Fraction rounded to a format, as a Python float."""
    m = FORMATS[t][1]
    largest = 448.0 if t == "e4m3" else math.ldexp(2 - 2.0**-m, bias(t))
    sign = 1 if exact > 0 else -1
    if isinstance(exact, float) and (exact == 0 or not math.isfinite(exact)):
        return sign * largest if finite and math.isinf(exact) else exact
    exact = Fraction(exact)
    exponent = abs(exact.numerator).bit_length() - exact.denominator.bit_length()
    exponent -= abs(exact) < Fraction(2) ** exponent
    step = Fraction(2) ** (max(exponent, 1 - bias(t)) - m)
    result = TO_INTEGER[mode](exact / step) * step
    if abs(result) > largest:
        inward = finite or mode in ("rz", "rm" if sign > 0 else "rp")
        return sign * (largest if inward else math.inf)
    return math.copysign(result, sign) if exact else 0.0


def flush(x, t):
    return math.copysign(0, x) if abs(x) < 2.0 ** (1 - bias(t)) else x


def floats(t):
    e, m = FORMATS[t]

    def draw_bits(draw):
        near = bias(t) + draw.choice([draw.randint(-3, 3), draw.randint(-m, m), 31, 63, 15, -15])
        exponent = draw.choice([near, near, near, 0, 1, 2**e - 2, 2**e - 1, draw.getrandbits(e)])
        sparse = draw.getrandbits(2) << draw.randrange(m - 1)
        fraction = draw.choice([0, 2**m - 1, sparse, draw.getrandbits(m), draw.getrandbits(m)])
        return draw.getrandbits(1) << e + m | exponent % 2**e << m | fraction

    return width(t), draw_bits


def infinity(t):
    if t not in FORMATS:
        return 0
    e, m = FORMATS["f32" if t == "tf32" else t]
    return 0x7E if t == "e4m3" else 2**e - 1 << m


def form(text, result, types, compute):
    """`compute` takes floats and gives a float, or gives an integer if `result` is a width."""

    def expected(*operands):
        want = compute(*map(value, operands, types, strict=False))
        if isinstance(result, int) or want is None:
            return want
        return lambda got: repr(value(got >> 13 * (result == "tf32"), result)) == repr(want)

    bits = result if isinstance(result, int) else 32 if result == "tf32" else width(result)
    return Form(text, bits, [floats(t) for t in types], expected, infinity(result))


def exact_sum(a, b, mode):
    total = Fraction(a) + Fraction(b)
    signs = [math.copysign(1, x) if isinstance(x, float) else x for x in (a, b)]
    return total or (-0.0 if (min(signs) if mode == "rm" else max(signs)) < 0 else 0.0)


def exact(name, mode, a, b=0.0, c=0.0):
    finite = all(map(math.isfinite, (a, b, c)))
    if name in ("add", "sub"):
        b = -b if name == "sub" else b
        return exact_sum(a, b, mode) if finite else a + b
    if name in ("mul", "fma"):
        whole = Fraction(a) * Fraction(b) if math.isfinite(a + 0 * b) and a and b else a * b
        if name == "mul":
            return whole
        return exact_sum(whole, c, mode) if finite else c + (whole if type(whole) is float else 0)
    if name == "rcp":
        a, b = 1.0, a
    if name == "sqrt":
        if not 0 < a < math.inf:
            return math.nan if a < 0 else a
        root = math.isqrt(scaled := int(Fraction(a) * 4**700))
        return Fraction(2 * root + (root * root != scaled), 2**701)
    if b == 0:
        return a * math.copysign(math.inf, b)
    return Fraction(a) / Fraction(b) if finite and a else a / b


def operate(name, t, mode, *operands):
    return nearest(exact(name, mode, *operands), t, mode)


def extreme(pick, a, b):
    numbers = [x for x in (a, b) if x == x] or [a]
    return pick(numbers, key=lambda x: (x, math.copysign(1, x)))


def compare(test, if_unordered, a, b):
    return if_unordered if a != a or b != b else test(a, b)


def saturate(x):
    return min(x, 1.0) if x > 0 else 0.0


def arithmetic():
    counts = {"add": 2, "sub": 2, "mul": 2, "fma": 3, "div": 2, "rcp": 1, "sqrt": 1}
    for (name, count), t, mode in product(counts.items(), ["f32", "f64"], MODES):
        yield form(f"{name}.{mode}.{t}", t, [t] * count, partial(operate, name, t, mode))
    for name, t in product(["add", "sub", "mul", "fma"], ["f16", "bf16"]):
        yield form(f"{name}.rn.{t}", t, [t] * counts[name], partial(operate, name, t, "rn"))
    for t in "f16", "bf16", "f32":
        half, whole = ("%h", "%r") if width(t) == 16 else ("%r", "%d")
        pack = f"mov.b{2 * width(t)} {whole}8, {{{{{{2}}, {{1}}}}}}"
        swap = f"mov.b{2 * width(t)} {whole}7, {{{{{{1}}, {{3}}}}}}"
        text = f"{pack}; {swap}; sub.rn.{t}x2 {whole}8, {whole}8, {whole}7; "
        text += f"mov.b{2 * width(t)} {{{{{half}8, {{0}}}}}}, {whole}8"
        yield form(text, t, [t] * 3, lambda a, b, c, t=t: operate("sub", t, "rn", a, c))


def atomics():
    for t in "f32", "f64", "f16", "bf16":
        b, add = f"b{width(t)}", f"add{'.noftz' * (width(t) == 16)}.{t}"
        for space, place, keep in ("global", "[%own]", t != "f32"), ("shared", "[%r8]", True):
            text = (
                f"{{{{ .shared .b64 cells[{ROWS}]; mov.u32 %r8, cells; mad.lo.u32 %r8, %t, 8, %r8;"
            )
            text += f"ld.{space}.b64 %d7, {place}; st.{space}.{b} {place}, {{1}};"
            text += f"red.{space}.{add} {place}, {{2}}; ld.{space}.{b} {{0}}, {place};"
            text += f"st.{space}.b64 {place}, %d7; }}}} mov.u32 %r8, 0"
            total = partial(operate, "add", t, "rn") if keep else partial(add_flushing, t)
            yield form(text, t, [t, t], total)


def add_flushing(t, a, b):
    return flush(operate("add", t, "rn", flush(a, t), flush(b, t)), t)


def modifiers():
    for t in "f32", "f16":
        plain = partial(operate, "add", t, "rn")
        yield form(f"add.ftz.{t}", t, [t, t], partial(add_flushing, t))
        yield form(f"add.sat.{t}", t, [t, t], lambda a, b, f=plain: saturate(f(a, b)))
    for t in "f32", "f64", "f16", "bf16":
        yield form(f"neg.{t}", t, [t], operator.neg)
        yield form(f"abs.{t}", t, [t], abs)
        yield form(f"min.{t}", t, [t, t], partial(extreme, min))
        yield form(f"max.{t}", t, [t, t], partial(extreme, max))
        for name in "eq", "ne", "lt", "le", "gt", "ge":
            for suffix in "", "u":
                test = partial(compare, getattr(operator, name), bool(suffix))
                yield form(f"setp.{name}{suffix}.{t}", 1, [t, t], test)
        yield form(f"setp.nan.{t}", 1, [t, t], lambda a, b: a != a or b != b)
    with_nan = lambda a, b: extreme(max, a, b) if a == a and b == b else math.nan  # noqa: E731
    yield form("max.NaN.f32", "f32", ["f32"] * 2, with_nan)
    for t in "f32", "f64":
        yield form(f"copysign.{t}", t, [t, t], lambda a, b: math.copysign(b, a) if a == a else None)
        yield form(f"testp.finite.{t}", 1, [t], math.isfinite)
        yield form(f"testp.infinite.{t}", 1, [t], math.isinf)
        yield form(f"testp.subnormal.{t}", 1, [t], lambda a, t=t: a != 0 and flush(a, t) == 0)


def approximations():
    """The emulator rounds these rightly. A GPU is only near that, and only in a range."""
    functions = {"ex2": math.exp2, "sin": math.sin, "cos": math.cos, "tanh": math.tanh}
    for name, function in functions.items():
        close = lambda a, f=function: nearest(f(a), "f32") if abs(a) < 100 else None  # noqa: E731
        yield form(f"{name}.approx.f32", "f32", ["f32"], close)

    def in_range(function):
        is_tame = lambda x: 2.0**-60 < x < 2.0**60  # noqa: E731
        return lambda *xs: nearest(function(*xs), "f32") if all(map(is_tame, xs)) else None

    functions = {"lg2": math.log2, "sqrt": math.sqrt, "rcp": lambda a: 1 / a}
    functions["rsqrt"] = lambda a: 1 / math.sqrt(a)
    for name, function in functions.items():
        yield form(f"{name}.approx.f32", "f32", ["f32"], in_range(function))
    for kind in "approx", "full":
        yield form(f"div.{kind}.f32", "f32", ["f32"] * 2, in_range(operator.truediv))


def to_integer(mode, t, f, a):
    if a != a:
        return 2 ** (int(t[1:]) - 1) if "64" in t + f else 0
    return clamp(TO_INTEGER[mode](a) if math.isfinite(a) else a, t)


def to_whole(mode, a):
    return math.copysign(TO_INTEGER[mode](a), a) if math.isfinite(a) else a


def from_integer(mode, f, t, bits):
    return lambda got: repr(value(got, f)) == repr(nearest(Fraction(number(bits, t)), f, mode))


def integer_conversions():
    for mode, f, t in product(MODES, ["f32", "f64", "f16", "bf16"], INTEGERS):
        if width(f) > 16 or t in ("u16", "s32", "u64"):
            yield form(f"cvt.{mode}i.{t}.{f}", int(t[1:]), [f], partial(to_integer, mode, t, f))
            expected = partial(from_integer, mode, f, t)
            yield Form(f"cvt.{mode}.{f}.{t}", width(f), [source(t)], expected)


def float_conversions():
    narrowing = [("f32", "f64"), *product(["f16", "bf16"], ["f32", "f64"])]
    for mode, (small, large) in product(MODES, narrowing):
        yield form(
            f"cvt.{mode}.{small}.{large}", small, [large], partial(nearest, t=small, mode=mode)
        )
    for small, large in narrowing:
        yield form(f"cvt.{large}.{small}", large, [small], lambda a: a)
    for mode, t in product(MODES, ["f32", "f64", "f16"]):
        yield form(f"cvt.{mode}i.{t}.{t}", t, [t], partial(to_whole, mode))
    yield form("cvt.sat.f32.f32", "f32", ["f32"], saturate)
    yield form("cvt.ftz.f64.f32", "f64", ["f32"], partial(flush, t="f32"))
    # It cuts a NaN short, which the recording of a GPU checks.
    yield form(
        "cvt.rna.tf32.f32", "tf32", ["f32"], lambda a: nearest(a, "tf32", "rna") if a == a else None
    )
    yield form("cvt.rn.satfinite.f16.f32", "f16", ["f32"], partial(nearest, t="f16", finite=True))
    low_half = "cvt.rz.bf16x2.f32 %r8, {1}, {2}; mov.b32 {{{0}, _}}, %r8"
    yield form(low_half, "bf16", ["f32"] * 2, lambda a, b: nearest(b, "bf16", "rz"))
    for t in "e4m3", "e5m2":
        yield form(
            f"cvt.rn.satfinite.{t}x2.f32",
            t,
            ["f32"] * 2,
            lambda a, b, t=t: nearest(b, t, finite=True),
        )
        yield form(
            f"cvt.rn.f16x2.{t}x2 %r8, {{1}}; mov.b32 {{{{{{0}}, _}}}}, %r8", "f16", [t], lambda a: a
        )


@pytest.mark.parametrize(
    "family",
    [arithmetic, atomics, modifiers, approximations, integer_conversions, float_conversions],
)
@pytest.mark.gpu_kit("instructions")
def test_family(family, tier):
    assert mismatches(list(family())) == {}
