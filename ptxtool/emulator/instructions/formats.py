"""Floating-point formats and rounding. Narrow formats are computed exactly, then rounded once."""

from typing import NamedTuple

from ptxtool.emulator.translate.values import F64, S64, TYPES, U64, Type, Value, unsigned

INFINITY = float("inf")
TO_INTEGER = {"rn": "roundeven", "rz": "trunc", "rm": "floor", "rp": "ceil", "rna": "round"}
_HOST_MODES = {"rz": 0, "rn": 1, "rp": 2, "rm": 3}


class Format(NamedTuple):
    exponent: int
    fraction: int
    largest: int  # the encoding of the largest finite value
    padding: int = 0

    @property
    def bias(self) -> int:
        return (1 << self.exponent - 1) - 1

    @property
    def sign(self) -> int:
        return 1 << self.exponent + self.fraction


FORMATS = {
    "f64": Format(11, 52, 0x7FEFFFFFFFFFFFFF),
    "f32": Format(8, 23, 0x7F7FFFFF),
    "tf32": Format(8, 10, 0x3FBFF, padding=13),
    "f16": Format(5, 10, 0x7BFF),
    "bf16": Format(8, 7, 0x7F7F),
    "e5m2": Format(5, 2, 0x7B),
    "e4m3": Format(4, 3, 0x7E),  # it has no infinity
}


def element_of(type: Type) -> Type:
    return TYPES[type.element] if type.element else type


def flushed(value: Value) -> Value:
    """Zero in place of a subnormal number, with its sign."""
    format, bits = FORMATS[value.type.name], value.bits()
    tiny = (bits & format.sign - 1) < 1 << format.fraction
    return bits.unless(tiny, bits & format.sign).cast(value.type)


def widened(value: Value) -> Value:
    """A narrow float as an f64. Others stay as they are."""
    if value.type.kind == "f":
        return value
    format, bits = FORMATS[value.type.name], value.bits().cast(U64)
    magnitude = bits & format.sign - 1
    exponent = (magnitude >> format.fraction).max(1)
    digits = (magnitude - (exponent - 1 << format.fraction)).convert("sitofp", F64)
    number = digits * _power_of_two(exponent - format.bias - format.fraction)
    number = number.unless(magnitude > format.largest, float("nan"))
    if value.type.name != "e4m3":
        number = number.unless(magnitude.eq(format.largest + 1), INFINITY)
    return number.unless((bits & format.sign).ne(0), -number)


def narrowed(value: Value, type: Type, mode: str = "rn", *, finite: bool = False) -> Value:
    """An f64 rounded to a narrow float. `finite` gives the largest number in place of infinity."""
    format, bits = FORMATS[type.name], value.cast(S64)
    lowest = 1 - format.bias
    exponent = ((bits >> 52 & 0x7FF) - 1023).max(lowest).min(format.bias + 2)
    steps = abs((value * _power_of_two(format.fraction - exponent)).intrinsic(TO_INTEGER[mode]))
    digits = steps.min(float(4 << format.fraction)).convert("fptosi", S64)
    # A carry out of the fraction lands in the exponent, where it belongs.
    encoded = ((exponent - lowest << format.fraction) + digits).min(format.largest + 1)
    if finite:
        encoded = encoded.min(format.largest)
    elif mode in ("rz", "rm", "rp"):
        inward = abs(value) < INFINITY
        if mode != "rz":
            inward &= bits < 0 if mode == "rp" else bits >= 0
        encoded = encoded.unless(inward, encoded.min(format.largest))
    encoded = encoded.unless(bits < 0, encoded | format.sign)
    encoded = encoded.unless(value.is_nan(), format.sign - 1) << format.padding
    return encoded.cast(unsigned(type.bits)).cast(type)


def rounded(operation: str, mode: str, type: Type, *operands: Value) -> Value:
    """One of LLVM's constrained operations, in a rounding mode of the host's processor."""
    code = operands[0].code
    name = ".".join([operation, mode, type.ir, operands[0].type.ir])
    listed = ", ".join(f"{each.type.ir} %x{index}" for index, each in enumerate(operands))
    code.helpers[name] = f"""
define internal {type.ir} @{name}({listed}) noinline nounwind strictfp {{
  call void @llvm.set.rounding(i32 {_HOST_MODES[mode]}) strictfp
  %y = call {type.ir} @llvm.experimental.constrained.{operation}({listed},
      metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call void @llvm.set.rounding(i32 {_HOST_MODES["rn"]}) strictfp
  ret {type.ir} %y
}}"""
    return code.call(type, name, *operands)


def rounded_to_odd(operation: str, *operands: Value) -> Value:
    """An f64 that rounds to any narrow format as the exact result would."""
    down, up = (rounded(operation, mode, F64, *operands) for mode in ("rm", "rp"))
    return up.unless((down.bits() & 1).ne(0), down)


def clamped(value: Value) -> Value:
    """The .sat modifier: between 0 and 1, and 0 for NaN."""
    return value.like(0).unless(value > 0, value.unless(value > 1, 1))


def rectified(value: Value) -> Value:
    """The .relu modifier."""
    return value.unless(value <= 0, 0)


def _power_of_two(exponent: Value) -> Value:
    return (exponent + 1023 << 52).cast(F64)
