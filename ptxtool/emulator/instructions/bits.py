"""Logic, shifts and bit fields."""

from ptxtool.emulator.instructions.integer import WORDS
from ptxtool.emulator.instructions.table import BITS, INTEGERS, formula, rule
from ptxtool.emulator.translate.operation import Operation
from ptxtool.emulator.translate.values import PRED, S32, TYPES, U8, U32, Value, join
from ptxtool.formats.ptx.literals import integer

formula("and", f"pred {BITS}", lambda a, b: a & b)
formula("or", f"pred {BITS}", lambda a, b: a | b)
formula("xor", f"pred {BITS}", lambda a, b: a ^ b)
formula("not", f"pred {BITS}", lambda a: ~a)
formula("cnot", BITS, lambda a: a.eq(0).cast(a.type))
formula("popc", "b32 b64", lambda a: a.intrinsic("ctpop").cast(U32))
formula("clz", "b32 b64", lambda a: a.intrinsic("ctlz", "i1 0").cast(U32))
formula("brev", "b32 b64", lambda a: a.intrinsic("bitreverse"))

# For each mode of prmt, the selectors that the low two bits of its last operand choose from.
_PERMUTATIONS = {
    "f4e": (0x3210, 0x4321, 0x5432, 0x6543),
    "b4e": (0x5670, 0x6701, 0x7012, 0x0123),
    "rc8": (0x0000, 0x1111, 0x2222, 0x3333),
    "ecl": (0x3210, 0x3211, 0x3222, 0x3333),
    "ecr": (0x0000, 0x1110, 0x2210, 0x3210),
    "rc16": (0x1010, 0x3232, 0x1010, 0x3232),
}


def _shifted(value: Value, count: Value, *, left: bool) -> Value:
    """Counts beyond the width shift everything out."""
    last = value.type.bits - 1
    if count.text.isdecimal() and int(count.text) <= last:
        return value << int(count.text) if left else value >> int(count.text)
    if value.type.kind == "s" and not left:
        return value >> count.min(last).cast(value.type)
    within = (count & last).cast(value.type)
    return (value << within if left else value >> within).unless(count > last, 0)


def _low_bits(like: Value, count: Value) -> Value:
    return ~_shifted(like.like(-1), count, left=True)


@rule("shl", BITS)
@rule("shr", f"{BITS} {INTEGERS}")
def _shift(op: Operation) -> Value:
    return _shifted(op.source(1), op.source(2, U32), left=op.name == "shl")


@rule("shf", "b32", "l r clamp wrap")
def _funnel_shift(op: Operation) -> Value:
    low, high, count = op.sources(3)
    direction = op.which("l r")
    result = high.intrinsic(f"fsh{direction}", low, count)
    if op.which("clamp wrap") == "clamp":
        return result.unless(count > 31, low if direction == "l" else high)
    return result


@rule("lop3", "b32", "and or")
def _lookup(op: Operation) -> None:
    sources = op.sources(3)
    table = integer(op.operand(4))
    result = sources[0].like(0)
    for row in range(8):
        if table >> row & 1:
            a, b, c = (each if row & 4 >> i else ~each for i, each in enumerate(sources))
            result |= a & b & c
    if combine := op.which("and or", ""):
        other = op.source(5, PRED)
        op.result(result, result.ne(0) & other if combine == "and" else result.ne(0) | other)
    else:
        op.result(result)


@rule("bfe", WORDS)
def _extract(op: Operation) -> Value:
    a, start, length = op.source(1), op.source(2, U32) & 0xFF, op.source(3, U32) & 0xFF
    mask = _low_bits(a, length)
    field = _shifted(a, start, left=False) & mask
    if op.type.kind != "s":
        return field
    negative = (_shifted(a, start + length - 1, left=False) & 1).ne(0) & length.ne(0)
    return field.unless(negative, field | ~mask)


@rule("bfi", "b32 b64")
def _insert(op: Operation) -> Value:
    field, base = op.sources(2)
    start, length = op.source(3, U32) & 0xFF, op.source(4, U32) & 0xFF
    mask = _shifted(_low_bits(base, length), start, left=True)
    return base & ~mask | _shifted(field, start, left=True) & mask


@rule("bfind", WORDS, "shiftamt")
def _find_highest(op: Operation) -> Value:
    a = op.source(1)
    if op.type.kind == "s":
        a = a.unless(a < 0, ~a)
    zeros = a.intrinsic("ctlz", "i1 0").cast(U32)
    return (zeros if op.has("shiftamt") else op.type.bits - 1 - zeros).unless(a.eq(0), -1)


def _bit_count(op: Operation, index: int) -> Value:
    count = op.source(index, U32)
    return count & 31 if op.which("clamp wrap") == "wrap" else count


@rule("bmsk", "b32", "clamp wrap")
def _mask(op: Operation) -> Value:
    start = _bit_count(op, 1)
    return _shifted(_low_bits(start, _bit_count(op, 2)), start, left=True)


@rule("szext", "u32 s32", "clamp wrap")
def _extend(op: Operation) -> Value:
    spare = 32 - _bit_count(op, 2).min(32)
    return _shifted(_shifted(op.source(1), spare, left=True), spare, left=False)


@rule("fns", "b32")
def _find_nth(op: Operation) -> Value:
    """The nth set bit from a base position: upwards, or downwards for a negative n."""
    mask, base, n = op.source(1), op.source(2) & 31, op.source(3, S32)
    down = n < 0
    ahead = (mask >> base).unless(down, (mask << 31 - base).intrinsic("bitreverse"))
    ahead = ahead.unless(n.eq(0), ahead & 1)
    for skipped in range(1, 33):
        ahead = ahead.unless(abs(n).bits() > skipped, ahead & ahead - 1)
    distance = ahead.intrinsic("cttz", "i1 0")
    return (base + distance).unless(down, base - distance).unless(ahead.eq(0), -1)


@rule("prmt", "b32", " ".join(_PERMUTATIONS))
def _permute(op: Operation) -> Value:
    a, b, selectors = op.sources(3)
    if mode := op.which(" ".join(_PERMUTATIONS), ""):
        choice, selectors = selectors & 3, selectors.like(0)
        for index, each in enumerate(_PERMUTATIONS[mode]):
            selectors = selectors.unless(choice.eq(index), each)
    pool = join([a, b])
    picked = []
    for shift in range(0, 16, 4):
        selector = selectors >> shift
        byte = (pool >> ((selector & 7) * 8).cast(pool.type)).cast(U8)
        picked.append(byte.unless((selector & 8).ne(0), byte.cast(TYPES["s8"]) >> 7))
    return join(picked)
