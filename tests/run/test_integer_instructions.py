"""Integer instructions against the PTX ISA's definitions, restated with Python's integers."""

import operator

import pytest
from run.forms import Form, mismatches

INTEGERS = ["u16", "s16", "u32", "s32", "u64", "s64"]
WORDS = INTEGERS[2:]
PREDICATE = (1, lambda draw: draw.getrandbits(1))
COUNT = (32, lambda draw: draw.choice([draw.randrange(34), draw.randrange(70), 259, 2**31 + 1]))
FIELD = (32, lambda draw: draw.choice([draw.randrange(34), draw.randrange(70), 255]))
LANE = (32, lambda draw: draw.randrange(32))
STEP = (32, lambda draw: draw.randrange(-9, 10) % 2**32)


def width(type):
    return int(type[1:])


def source(type):
    bits = width(type)
    edges = [0, 1, 2, -1, -2, 2 ** (bits - 1), 2 ** (bits - 1) - 1]

    def draw_bits(draw):
        short = draw.getrandbits(draw.randrange(1, bits))
        return draw.choice([draw.choice(edges), draw.getrandbits(bits), short, -short]) % 2**bits

    return bits, draw_bits


def number(bits, type):
    bits %= 2 ** width(type)
    return bits - 2 ** width(type) if type[0] == "s" and bits >> width(type) - 1 else bits


def clamp(value, type):
    low = -(2 ** (width(type) - 1)) if type[0] == "s" else 0
    return max(low, min(value, low + 2 ** width(type) - 1))


def form(text, result, types, compute):
    """Sources are type names, which reach `compute` as numbers, or (width, draw) pairs."""

    def expected(*operands):
        pairs = zip(operands, types, strict=True)
        return compute(*(number(x, type) if isinstance(type, str) else x for x, type in pairs))

    sources = [source(type) if isinstance(type, str) else type for type in types]
    return Form(text, result, sources, expected)


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else None


def arithmetic(t):
    n = width(t)
    for name, compute in {
        "add": operator.add,
        "sub": operator.sub,
        "mul.lo": operator.mul,
        "mul.hi": lambda a, b: a * b >> n,
        "div": quotient,
        "rem": lambda a, b: a - b * quotient(a, b) if b else None,
        "min": min,
        "max": max,
    }.items():
        yield form(f"{name}.{t}", n, [t, t], compute)
    yield form(f"mad.lo.{t}", n, [t] * 3, lambda a, b, c: a * b + c)
    yield form(f"mad.hi.{t}", n, [t] * 3, lambda a, b, c: (a * b >> n) + c)
    yield form(f"sad.{t}", n, [t] * 3, lambda a, b, c: abs(a - b) + c)
    yield form(f"shr.{t}", n, [t, COUNT], lambda a, b: a >> min(b, n))
    if n < 64:
        yield form(f"mul.wide.{t}", 2 * n, [t, t], operator.mul)
        yield form(f"mad.wide.{t}", 2 * n, [t, t, f"u{2 * n}"], lambda a, b, c: a * b + c)
    if t[0] == "s":
        yield form(f"neg.{t}", n, [t], operator.neg)
        yield form(f"abs.{t}", n, [t], abs)


def comparisons(t):
    for name in "eq", "ne", "lt", "le", "gt", "ge":
        yield form(f"setp.{name}.{t}", 1, [t, t], getattr(operator, name))
    for name, like in {"lo": "lt", "ls": "le", "hi": "gt", "hs": "ge"}.items():
        if t[0] == "u":
            yield form(f"setp.{name}.{t}", 1, [t, t], getattr(operator, like))
    both = f"setp.lt.and.{t} %p8|{{0}}, {{1}}, {{2}}, !{{3}}"
    yield form(both, 1, [t, t, PREDICATE], lambda a, b, c: a >= b and not c)
    yield form(f"set.gt.xor.u32.{t}", 32, [t, t, PREDICATE], lambda a, b, c: -((a > b) ^ c))
    yield form(f"set.eq.f32.{t}", 32, [t, t], lambda a, b: 0x3F800000 * (a == b))
    yield form(f"selp.{t}", width(t), [t, t, PREDICATE], lambda a, b, c: a if c else b)
    yield form(f"slct.{t}.s32", width(t), [t, t, "s32"], lambda a, b, c: a if c >= 0 else b)


def conversions(t):
    n = width(t)
    for other in ["u8", "s8", *INTEGERS]:
        yield form(f"cvt.{t}.{other}", n, [other], lambda a: a)
        if clamp(-1, other) < clamp(-1, t) or clamp(2**64, other) > clamp(2**64, t):
            yield form(f"cvt.sat.{t}.{other}", n, [other], lambda a: clamp(a, t))
    # A register wider than the type is cut when read, and extended when written.
    yield form(f"cvt.{t}.s8", n, ["u64"], lambda a: number(a, "s8"))
    yield form(f"cvt.{t}.u64", 64, ["u64"], lambda a: number(a, t))


def extract(a, start, length, t):
    last = width(t) - 1
    fill = t[0] == "s" and length and a >> min(start + length - 1, last) & 1
    picked = (a >> start + i & 1 if i < length and start + i <= last else fill for i in range(64))
    return sum(bit << i for i, bit in enumerate(picked))


def insert(field, base, start, length):
    mask = 2**length - 1 << start
    return base & ~mask | field << start & mask


def words(t):
    n, b, u = width(t), f"b{width(t)}", f"u{width(t)}"
    yield form(f"bfe.{t}", n, [t, FIELD, FIELD], lambda *operands: extract(*operands, t))
    yield form(f"bfind.{t}", 32, [t], lambda a: max(a, ~a).bit_length() - 1)
    shift = lambda a: n - max(a, ~a).bit_length() if max(a, ~a) else -1  # noqa: E731
    yield form(f"bfind.shiftamt.{t}", 32, [t], shift)
    chain = f"{{0}}, {{1}}, {{2}}; %s.{t} {{0}}, {{3}}, {{4}}"
    add, sub = f"add.cc.{t} {chain % 'addc'}", f"sub.cc.{t} {chain % 'subc'}"
    yield form(add, n, [u] * 4, lambda a, b, c, d: c + d + (a + b >> n))
    yield form(sub, n, [u] * 4, lambda a, b, c, d: c - d - (a < b))
    mad = f"mad.lo.cc.{u} {{0}}, {{1}}, {{2}}, {{3}}; madc.hi.{u} {{0}}, {{1}}, {{2}}, {{4}}"
    yield form(mad, n, [u] * 4, lambda a, b, c, d: (a * b + c >> n) + d)
    for name, compute in {"and": operator.and_, "or": operator.or_, "xor": operator.xor}.items():
        yield form(f"{name}.{b}", n, [u, u], compute)
        yield form(f"{name}.pred", 1, [PREDICATE] * 2, compute)
    yield form(f"not.{b}", n, [u], operator.invert)
    yield form(f"cnot.{b}", n, [u], operator.not_)
    yield form(f"shl.{b}", n, [u, COUNT], lambda a, count: a << min(count, n))
    yield form(f"popc.{b}", 32, [u], int.bit_count)
    yield form(f"clz.{b}", 32, [u], lambda a: n - a.bit_length())
    yield form(f"brev.{b}", n, [u], lambda a: int(f"{a:0{n}b}"[::-1], 2))
    yield form(f"bfi.{b}", n, [u, u, FIELD, FIELD], insert)


def permute(a, b, selectors):
    pool = (b << 32 | a).to_bytes(8, "little")
    picked = [(pool[each & 7], each & 8) for each in selectors]
    return int.from_bytes([255 * (byte >> 7) if sign else byte for byte, sign in picked], "little")


def find_nth(mask, base, n):
    found = [i for i in (range(base, 32) if n >= 0 else range(base, -1, -1)) if mask >> i & 1]
    if n == 0:
        return base if mask >> base & 1 else -1
    return found[abs(n) - 1] if abs(n) <= len(found) else -1


def parts(value, type, count):
    return [number(value >> width(type) * i, type) for i in range(count)]


def dot(a, b):
    return sum(map(operator.mul, a, b, strict=True))


def specials(t):
    sign, three = t[0], ["u32"] * 3
    for mode, pick in {
        "f4e": lambda c, i: c + i,
        "b4e": lambda c, i: (c - i) % 8,
        "rc8": lambda c, i: c,
        "ecl": max,
        "ecr": min,
        "rc16": lambda c, i: 2 * (c & 1) + (i & 1),
    }.items():
        select = lambda a, b, c, f=pick: permute(a, b, [f(c & 3, i) for i in range(4)])  # noqa: E731
        yield form(f"prmt.b32.{mode}", 32, three, select)
    yield form("prmt.b32", 32, three, lambda a, b, c: permute(a, b, parts(c, "u4", 4)))
    for mode, n in {"clamp": lambda c: min(c, 32), "wrap": lambda c: c & 31}.items():
        shift = ["u32", "u32", COUNT]
        yield form(f"shf.l.{mode}.b32", 32, shift, lambda a, b, c, n=n: (b << 32 | a) << n(c) >> 32)
        yield form(f"shf.r.{mode}.b32", 32, shift, lambda a, b, c, n=n: (b << 32 | a) >> n(c))
        yield form(f"bmsk.{mode}.b32", 32, [COUNT] * 2, lambda a, b, n=n: 2 ** n(b) - 1 << n(a))
        extend = lambda a, b, n=n: n(b) and number(a, f"{sign}{n(b)}")  # noqa: E731
        yield form(f"szext.{mode}.{t}", 32, [t, COUNT], extend)
    lop3 = "lop3.b32 {0}, {1}, {2}, {3}, (0xF0 & 0xCC | ~0xAA) & 255"
    yield form(lop3, 32, three, lambda a, b, c: a & b | ~c)
    yield form("fns.b32", 32, ["u32", LANE, STEP], lambda a, b, c: find_nth(a, b, number(c, "s32")))
    short = lambda a, b: number(a, f"{sign}24") * number(b, f"{sign}24")  # noqa: E731
    yield form(f"mul24.lo.{t}", 32, [t, t], short)
    yield form(f"mad24.hi.{t}", 32, [t] * 3, lambda a, b, c: (short(a, b) >> 16) + c)
    yield form("add.sat.s32", 32, ["s32"] * 2, lambda a, b: clamp(a + b, "s32"))
    yield form("sub.sat.s32", 32, ["s32"] * 2, lambda a, b: clamp(a - b, "s32"))
    yield form("mad.hi.sat.s32", 32, ["s32"] * 3, lambda a, b, c: clamp((a * b >> 32) + c, "s32"))
    yield form("min.relu.s32", 32, ["s32"] * 2, lambda a, b: max(0, min(a, b)))
    bytes_of = lambda a: parts(a, f"{sign}8", 4)  # noqa: E731
    yield form(f"dp4a.s32.{t}", 32, three, lambda a, b, c: dot(parts(a, "s8", 4), bytes_of(b)) + c)
    high = lambda a, b, c: dot(parts(a, "u16", 2), bytes_of(b)[2:]) + c  # noqa: E731
    yield form(f"dp2a.hi.u32.{t}", 32, three, high)
    half = f"{sign}16"
    pair = lambda low, high: low % 2**16 | high << 16  # noqa: E731
    larger = lambda a, b: pair(*map(max, parts(a, half, 2), parts(b, half, 2), strict=True))  # noqa: E731
    yield form(f"max.{half}x2", 32, [t, t], larger)
    packed = lambda a, b: pair(clamp(b, half), clamp(a, half))  # noqa: E731
    yield form(f"cvt.pack.sat.{half}.s32", 32, ["s32"] * 2, packed)
    yield form("mov.b64 {0}, {{{1}, {2}}}", 64, ["u32"] * 2, lambda a, b: b << 32 | a)
    yield form("mov.b64 {{_, {0}}}, {1}", 32, ["u64"], lambda a: a >> 32)


def atomics(t):
    n, b = width(t), f"b{width(t)}"
    updates = {f"add.u{n}": operator.add, f"min.{t}": min, f"max.{t}": max}
    updates |= {f"xor.{b}": operator.xor, f"exch.{b}": lambda old, new: new}
    if t == "u32":
        updates["inc.u32"] = lambda old, limit: 0 if old >= limit else old + 1
        updates["dec.u32"] = lambda old, limit: limit if old == 0 or old > limit else old - 1
    put, get = f"st.{b} [%own], {{1}}", f"ld.{b} {{0}}, [%own]; st.{b} [%own], 0"
    keep = f"mov.b64 %d8, %own; ld.b64 %d7, [%d8]; {put}; %s; {get}; st.b64 [%d8], %d7"
    for name, update in updates.items():
        yield form(keep.replace("%s", f"atom.{name} {{0}}, [%own], {{2}}"), n, [t, t], update)
    swap = keep.replace("%s", f"atom.acq_rel.gpu.global.cas.{b} {{0}}, [%own], {{2}}, {{3}}")
    yield form(swap, n, [t] * 3, lambda old, expected, new: new if old == expected else old)


@pytest.mark.parametrize(
    ("family", "types"),
    [
        (arithmetic, INTEGERS),
        (comparisons, INTEGERS),
        (conversions, INTEGERS),
        (words, WORDS),
        (specials, ["u32", "s32"]),
        (atomics, WORDS),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
@pytest.mark.gpu_kit("instructions")
def test_family(family, types, tier):
    assert mismatches([each for type in types for each in family(type)]) == {}
