"""The video instructions in seeded forms. The scalar ones are as ptxas expands them."""

import operator
import random

import pytest
from generated.machine_code import signed
from run.forms import Form, mismatches

WORD = (
    32,
    lambda draw: int.from_bytes(draw.choices([0, 1, 127, 128, 255, draw.getrandbits(8)], k=4)),
)
OPERATIONS = {"add": operator.add, "sub": operator.sub, "min": min, "max": max}
OPERATIONS["absdiff"] = lambda a, b: abs(a - b)
COMPARISONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
PARTS = {"": (32, 0), ".h0": (16, 0), ".h1": (16, 1), **{f".b{n}": (8, n) for n in range(4)}}


def part(word, bits, index, sign):
    data = word.to_bytes(8, "little")[index * bits // 8 :][: bits // 8]
    return int.from_bytes(data, "little", signed=sign == "s")


def clamp(value, bits, sign):
    return sorted(
        [value, *((-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if sign == "s" else (0, 2**bits - 1))]
    )[1]


def merge(word, value, bits, index):
    return word + (value % 2**bits - part(word, bits, index, "u") << bits * index)


def opcode(draw, operations, count=""):
    """Its text, its function, and the signs of d, a and b."""
    name, signs = draw.choice([*operations, "set"]), draw.choices("us", k=3)
    if name == "set":
        test = draw.choice([*COMPARISONS])
        return f"vset{count}.{signs[1]}32.{signs[2]}32.{test}", COMPARISONS[test], ["u", *signs[1:]]
    name, _, mode = name.partition(".")
    signs[2] = "u" if mode else signs[2]
    text = f"v{name}{count}.{'.'.join(f'{sign}32' for sign in signs)}"
    return text + f".{mode}" * bool(mode), operations[name + f".{mode}" * bool(mode)], signs


def scalar(draw):
    shifts = {
        "shl.wrap": lambda a, b: a << b % 32,
        "shr.clamp": lambda a, b: a >> min(b, 32),
    }
    text, compute, signs = opcode(draw, OPERATIONS | shifts)
    saturates, second = (
        "vset" not in text and draw.random() < 0.5,
        draw.choice(["", "add", "min", "max"]),
    )
    to, from_a, from_b = "" if second else draw.choice([*PARTS]), *draw.choices([*PARTS], k=2)

    def expected(a, b, c):
        value = compute(part(a, *PARTS[from_a], signs[1]), part(b, *PARTS[from_b], signs[2]))
        name, bits = text.partition(".")[0], PARTS[to][0]
        if saturates and name in ("vshl", "vshr"):
            value = clamp(signed(value, 34), 32, signs[0])
        elif saturates and bits == 32:
            value = clamp(value, 32, "s") if signs[0] == "s" else max(value, 0)
        elif saturates:
            value = min(value % 2**64, 2 ** (bits - (signs[0] == "s")) - 1)
        if not second:
            return merge(c, value >> 16 if to == ".h1" else value, *PARTS[to])
        if name in ("vadd", "vsub") or (name in ("vshl", "vshr") and saturates):
            value = signed(value)
        value = value % 2**64 if signs[0] == "u" else value
        return OPERATIONS[second](value, part(c, 32, 0, signs[0]))

    text += ".sat" * saturates + f".{second}" * bool(second)
    return Form(
        f"{text} {{0}}{to}, {{1}}{from_a}, {{2}}{from_b}" + ", {3}" * bool(second or to),
        32,
        [WORD] * 3,
        expected,
    )


def packed(draw):
    count = draw.choice([2, 4])
    average = {"avrg": lambda a, b: (a + b + 1) // 2 if a + b >= 0 else (a + b) // 2}
    text, compute, signs = opcode(draw, OPERATIONS | average, count)
    bits, ending = 32 // count, draw.choice(["", ".add", "" if "vset" in text else ".sat"])
    lanes = sorted(draw.sample(range(count), draw.randint(1, count)))
    from_a, from_b = (draw.choices(range(2 * count), k=count) for _ in "ab")

    def expected(a, b, c):
        for lane in lanes:
            both = b << 32 | a
            value = compute(
                part(both, bits, from_a[lane], signs[1]), part(both, bits, from_b[lane], signs[2])
            )
            value = clamp(value, bits, signs[0]) if ending == ".sat" else value
            c = c + value if ending == ".add" else merge(c, value, bits, lane)
        return c

    operands = (
        f"{{{at}}}.{'h' if count == 2 else 'b'}{''.join(map(str, picks[::-1]))}"
        for at, picks in enumerate([lanes, from_a, from_b])
    )
    return Form(f"{text}{ending} {', '.join(operands)}, {{3}}", 32, [WORD] * 3, expected)


MULTIPLY_AND_ADD = {
    "vmad.u32.u32.u32.po.shr7 {0}, {1}.h1, {2}.b0, {3}": lambda a, b, c: (a >> 16) * (b & 255) + signed(c) + 1 >> 7,
    "vmad.s32.s32.u32.sat {0}, {1}, {2}, -{3}": lambda a, b, c: clamp(signed(a) * signed(b) - signed(c), 32, "s"),
    "vmad.s32.u32.u32.sat.shr15 {0}, -{1}, {2}.h0, {3}": lambda a, b, c: clamp(signed(c) - signed(a) * (b & 65535) >> 15, 32, "s"),
    "vadd4.u32.u32.u32.add {0}, {1}, {2}, {3}": lambda a, b, c: c + sum((a << 32 | b).to_bytes(8)),
}  # fmt: skip


@pytest.mark.gpu_kit("instructions")
def test_forms(tier):
    draw = random.Random(5)
    forms = [make(draw) for make in (scalar, packed) for _ in range(60)]
    forms += [Form(text, 32, [WORD] * 3, expected) for text, expected in MULTIPLY_AND_ADD.items()]
    assert mismatches(forms) == {}
