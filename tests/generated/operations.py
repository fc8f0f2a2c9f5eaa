"""A table of IR operations at many types, each as a function that the host and a GPU can both run."""

import math
import random
import struct
from typing import NamedTuple

from ptxtool.ir.types import Type

SLOT, TRIALS = 64, 24  # bytes for each value, and sets of operands
INTEGERS = [
    *("i1", "i8", "i16", "i32", "i64", "i128", "i7", "i24", "i48", "i72", "i129", "i256"),
    *("<2 x i1>", "<2 x i8>", "<4 x i8>", "<2 x i16>", "<3 x i16>", "<2 x i32>", "<4 x i32>"),
    *("<2 x i64>", "<3 x i24>", "<2 x i128>", "<1 x i32>", "<16 x i8>"),
]
FLOATS = [
    *("half", "bfloat", "float", "double", "<2 x half>", "<2 x bfloat>", "<2 x float>"),
    *("<3 x half>", "<4 x bfloat>", "<4 x float>", "<2 x double>", "<1 x float>"),
]
_ROUGH = "sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10"
_PREDICATES = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno"


class Case(NamedTuple):
    name: str
    operands: tuple[Type, ...]  # %a, %b and %c
    result: Type  # %r
    body: str
    is_exact: bool = True
    has_signed_zeros: bool = True

    def function(self, name, convention="", attributes=""):
        loads = "".join(
            f"%p{n} = getelementptr i8, ptr %own, i64 {SLOT * n}\n%{v} = load {t}, ptr %p{n}, align 16\n"
            for n, (v, t) in enumerate(zip("abc", self.operands, strict=False))
        )
        return f"""define {convention} void @{name}(ptr %in, ptr %out) {attributes} {{
          entry: br label %loop
          loop: %i = phi i64 [0, %entry], [%next, %loop]
            %own = getelementptr [{3 * SLOT} x i8], ptr %in, i64 %i
            {loads}{self.body}
            %to = getelementptr [{SLOT} x i8], ptr %out, i64 %i
            store {self.result} %r, ptr %to, align 16
            %next = add i64 %i, 1
            %more = icmp ult i64 %next, {TRIALS}
            br i1 %more, label %loop, label %done
          done: ret void }}\n"""

    def inputs(self):
        draw, data = random.Random(self.name), bytearray()
        for _ in range(TRIALS):
            for own in (*self.operands, Type("i8"), Type("i8"))[:3]:
                lanes = (
                    _value(own.element, draw) << own.element.bits * n for n in range(own.length)
                )
                data += sum(lanes).to_bytes(SLOT, "little")
        return data

    def differences(self, got, expected):
        bits = self.result.element.bits
        for trial in range(TRIALS):
            pair = [int.from_bytes(d[SLOT * trial :][:SLOT], "little") for d in (got, expected)]
            for lane in range(self.result.length):
                ours, theirs = (each >> bits * lane & (1 << bits) - 1 for each in pair)
                if ours != theirs and not self._is_near(ours, theirs):
                    given = self.inputs()[3 * SLOT * trial :]
                    operands = (
                        int.from_bytes(given[SLOT * n :][:SLOT], "little")
                        for n in range(len(self.operands))
                    )
                    yield f"lane {lane} of {[*map(hex, operands)]}: {ours:#x}, not {theirs:#x}"

    def _is_near(self, ours, theirs):
        own = self.result.element
        if not own.is_float:
            return False
        x, y = _as_float(own, ours), _as_float(own, theirs)
        if x == y:
            return not self.has_signed_zeros
        return (math.isnan(x) and math.isnan(y)) or (not self.is_exact and abs(ours - theirs) <= 4)


def _as_float(own, bits):
    code, size = {"half": ("e", 2), "double": ("d", 8)}.get(own, ("f", 4))
    return struct.unpack(f"<{code}", (bits << 16 * (own == "bfloat")).to_bytes(size, "little"))[0]


def _value(own, draw):
    top = 1 << own.bits - 1
    if own.is_integer:
        edges = [0, 1, -1, top, top - 1, own.bits, 1 << 32, draw.getrandbits(4)]
        return draw.choice([*edges, *(draw.getrandbits(own.bits) for _ in range(6))]) % (2 * top)
    if draw.random() < 0.1:
        return draw.choice([1, 5, top + 3])  # denormals
    edges = [0.0, -0.0, 1.0, -1.0, 0.5, 1.5, 2.5, -3.5, math.inf, -math.inf, math.nan]
    number = draw.choice(
        [*edges, *(draw.uniform(-1, 1) * 9 ** draw.randrange(5) for _ in range(12))]
    )
    packed = struct.pack({"half": "<e", "double": "<d"}.get(own, "<f"), number)
    return int.from_bytes(packed, "little") >> 16 * (own == "bfloat")


def _intrinsic(name, own, count, result=None, more="", **options):
    listed = ", ".join(f"{own} %{each}" for each in "abc"[:count])
    body = f"%r = call {result or own} @llvm.{name}({listed}{more})"
    return Case(
        f"{name}{more} {own} to {result or own}", (own,) * count, result or own, body, **options
    )


def _on_integers(t):
    bits, mask = t.element.bits, t.with_element("i1")

    def binary(name, body, result=t):
        return Case(f"{name} {t}", (t, t), result, body)

    for op in ("add", "sub", "mul", "and", "or", "xor"):
        yield binary(op, f"%r = {op} {t} %a, %b")
    for op in ("udiv", "urem", "sdiv", "srem") if bits > 1 else ():
        divisor = f"%half = lshr {t} %b, {t.splat(1)}\n%d = or {t} %half, {t.splat(1)}"
        yield binary(op, f"{divisor}\n%r = {op} {t} %a, %d")
        yield binary(f"{op} by 7", f"%r = {op} {t} %a, {t.splat(7)}")
    for op in ("shl", "lshr", "ashr") if bits > 1 else ():
        fits = f"%fits = icmp ult {t} %b, {t.splat(bits)}\n%s = {op} {t} %a, %b"
        yield binary(
            f"guarded {op}", f"{fits}\n%r = select {mask} %fits, {t} %s, {t} zeroinitializer"
        )
        yield binary(op, f"%n = urem {t} %b, {t.splat(bits)}\n%r = {op} {t} %a, %n")
    for test in ("eq", "ne", "ult", "ule", "ugt", "slt", "sle", "sge"):
        yield binary(f"icmp {test}", f"%r = icmp {test} {t} %a, %b", mask)
    yield Case(f"select {t}", (t, t, mask), t, f"%r = select {mask} %c, {t} %a, {t} %b")
    for op in ("smin", "smax", "umin", "umax", "sadd.sat", "ssub.sat", "uadd.sat", "usub.sat"):
        yield _intrinsic(op, t, 2)
    for op in ("sadd", "uadd", "ssub", "usub", "smul", "umul"):
        pair = f"%pair = call {{{t}, {mask}}} @llvm.{op}.with.overflow({t} %a, {t} %b)"
        yield binary(f"{op} overflow", f"{pair}\n%r = extractvalue {{{t}, {mask}}} %pair, 1", mask)
    for op in ("sshl.sat", "ushl.sat") if bits > 1 else ():
        yield binary(
            op, f"%n = urem {t} %b, {t.splat(bits)}\n%r = call {t} @llvm.{op}({t} %a, {t} %n)"
        )
    for op in ("umul.fix", "smul.fix.sat") if bits > 7 else ():
        yield _intrinsic(op, t, 2, more=", i32 0")
    for op in ("ctpop", "bitreverse", *["bswap"] * (bits % 16 == 0)):
        yield _intrinsic(op, t, 1)
    for op in ("ctlz", "cttz", "abs"):
        yield _intrinsic(op, t, 1, more=", i1 false")
    for op in ("fshl", "fshr") if bits != 129 else ():  # on which the host's back end crashes too
        yield _intrinsic(op, t, 3)
        yield binary(f"{op} as a rotation", f"%r = call {t} @llvm.{op}({t} %a, {t} %a, {t} %b)")
    for op in ("scmp", "ucmp"):
        yield _intrinsic(op, t, 2, t.with_element("i8"))
    for other in map(t.with_element, ("i1", "i8", "i16", "i32", "i64", "i96")):
        for op in ("zext", "sext") if other.element.bits > bits else ("trunc",) * (other != t):
            yield Case(f"{op} {t} to {other}", (t,), other, f"%r = {op} {t} %a to {other}")
    for op in (
        ("add", "mul", "and", "or", "xor", "smax", "smin", "umax", "umin") if t.is_vector else ()
    ):
        yield _intrinsic(f"vector.reduce.{op}", t, 1, t.element)


def _on_floats(t):
    mask, words = t.with_element("i1"), t.with_element("i32")
    for op in ("fadd", "fsub", "fmul", "fdiv", "frem"):
        yield Case(f"{op} {t}", (t, t), t, f"%r = {op} {t} %a, %b")
    yield Case(f"fneg {t}", (t,), t, f"%r = fneg {t} %a")
    for test in _PREDICATES.split():
        yield Case(f"fcmp {test} {t}", (t, t), mask, f"%r = fcmp {test} {t} %a, %b")
    for op in (
        "fabs",
        "sqrt",
        "floor",
        "ceil",
        "trunc",
        "rint",
        "nearbyint",
        "round",
        "roundeven",
        "canonicalize",
    ):
        yield _intrinsic(op, t, 1)
    for op in _ROUGH.split():
        yield _intrinsic(op, t, 1, is_exact=False)
    for op in ("pow", "atan2"):
        yield _intrinsic(op, t, 2, is_exact=False)
    for op in ("minimum", "maximum", "minimumnum", "maximumnum"):
        yield _intrinsic(op, t, 2)
    for op in ("minnum", "maxnum"):
        yield _intrinsic(op, t, 2, has_signed_zeros=False)
    yield _intrinsic("copysign", t, 2)
    yield _intrinsic("fma", t, 3, is_exact=t.element.bits > 16)  # the host rounds those twice
    yield _intrinsic("powi", t, 1, more=", i32 3", is_exact=False)
    yield _intrinsic("ldexp", t, 1, more=f", {words} {words.splat(-3)}")
    for test in (3, 144, 264, 516, 96):
        yield _intrinsic("is.fpclass", t, 1, mask, f", i32 {test}")
    for op, second in (("frexp", words), ("sincos", t), ("modf", t)):
        if op != "sincos" and (t.element.bits == 16 or t.is_vector):
            continue  # the host's back end crashes
        pair = f"%pair = call {{{t}, {second}}} @llvm.{op}({t} %a)"
        yield Case(
            f"{op} {t}",
            (t,),
            t,
            f"{pair}\n%r = extractvalue {{{t}, {second}}} %pair, 0",
            op != "sincos",
        )
    for other in map(t.with_element, ("half", "bfloat", "float", "double")):
        if step := other.element.bits - t.element.bits:
            op = "fpext" if step > 0 else "fptrunc"
            yield Case(f"{op} {t} to {other}", (t,), other, f"%r = {op} {t} %a to {other}")
    for other in map(t.with_element, ("i1", "i8", "i16", "i24", "i32", "i64", "i72", "i128")):
        yield from _conversions(t, other)
    for op in ("fmaximum", "fminimum", "fmax", "fmin") if t.is_vector else ():
        yield _intrinsic(f"vector.reduce.{op}", t, 1, t.element, has_signed_zeros="imum" in op)


def _conversions(t, integer):
    mask, most = t.with_element("i1"), float(min(1 << integer.element.bits - 1, 1024))
    for op in ("sitofp", "uitofp"):
        # The host rounds twice on its way to 16 bits.
        yield Case(
            f"{op} {integer} to {t}",
            (integer,),
            t,
            f"%r = {op} {integer} %a to {t}",
            t.element.bits > 16,
        )
    for op, least, limit in (("fptosi", -most, most), ("fptoui", 0.0, 2 * most)):
        yield _intrinsic(f"{op}.sat", t, 1, integer)
        body = f"""%above = fcmp oge {t} %a, {t.splat(least)}
            %below = fcmp olt {t} %a, {t.splat(limit)}
            %fits = and {mask} %above, %below
            %safe = select {mask} %fits, {t} %a, {t} zeroinitializer
            %r = {op} {t} %safe to {integer}"""
        yield Case(f"{op} {t} to {integer}", (t,), integer, body)
    if integer.element in ("i32", "i64"):
        for op in ("lrint", "lround") if not t.is_vector else ("lrint",):
            body = f"""%size = call {t} @llvm.fabs({t} %a)
                %fits = fcmp olt {t} %size, {t.splat(1024.0)}
                %safe = select {mask} %fits, {t} %a, {t} zeroinitializer
                %r = call {integer} @llvm.{op}({t} %safe)"""
            yield Case(f"{op} {t} to {integer}", (t,), integer, body)


def _on_lanes(t):
    index, count, own = Type("i32"), t.length, t.element
    lane = f"%lane = urem i32 %c, {count}"
    yield Case(
        f"extractelement {t}", (t, t, index), own, f"{lane}\n%r = extractelement {t} %a, i32 %lane"
    )
    yield Case(
        f"insertelement {t}",
        (t, own, index),
        t,
        f"{lane}\n%r = insertelement {t} %a, {own} %b, i32 %lane",
    )
    order = ", ".join(f"i32 {(3 * n + 1) % (2 * count)}" for n in range(count))
    yield Case(
        f"shufflevector {t}",
        (t, t),
        t,
        f"%r = shufflevector {t} %a, {t} %b, <{count} x i32> <{order}>",
    )
    yield _intrinsic("vector.reverse", t, 1)
    whole = Type(f"i{count * own.bits}")
    yield Case(f"bitcast {t}", (t,), whole, f"%r = bitcast {t} %a to {whole}")
    yield Case(f"bitcast to {t}", (whole,), t, f"%r = bitcast {whole} %a to {t}")


def table():
    cases = [case for t in map(Type, INTEGERS) for case in _on_integers(t)]
    cases += [case for t in map(Type, FLOATS) for case in _on_floats(t)]
    cases += [case for t in map(Type, INTEGERS + FLOATS) if t.is_vector for case in _on_lanes(t)]
    refused = ("extractelement <3 x i24>", "insertelement <3 x i24>")  # see test_rare_ir.py
    fitting = (case for case in cases if case.result.length * case.result.element.bits <= 8 * SLOT)
    return [case for case in fitting if case.name not in refused]
