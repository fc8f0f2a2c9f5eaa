"""Conversions between numbers."""

from ptxtool.emulator.instructions import formats
from ptxtool.emulator.instructions.integer import saturated
from ptxtool.emulator.instructions.table import INTEGERS, ROUNDINGS, rule
from ptxtool.emulator.translate.operation import Operation
from ptxtool.emulator.translate.values import F32, F64, S32, TYPES, U32, Value, join

_INTEGERS = f"u8 s8 {INTEGERS}"
_FLOATS = "f16 bf16 f32 f64"
_PAIRS = "f16x2 bf16x2 e4m3x2 e5m2x2"
_TO_INTEGER = "rni rzi rmi rpi"


@rule("cvt", f"{_INTEGERS}, {_INTEGERS}", "sat")
def _resize(op: Operation) -> Value:
    value = op.source(1, op.types[1])
    return saturated(value, op.type) if op.has("sat") else value.cast(op.type)


@rule("cvt", "u16 s16, s32", "pack sat")
@rule("cvt", "u8 s8, s32, b32", "pack sat")
def _pack(op: Operation) -> Value:
    if not op.has("pack"):
        raise op.refusal()
    pair = join([saturated(op.source(index, S32), op.type) for index in (2, 1)])
    return pair if op.type.bits == 16 else pair.cast(U32) | op.source(3, U32) << 16


@rule("cvt", f"{_INTEGERS}, {_FLOATS}", f"{_TO_INTEGER} ftz sat")
def _to_integer(op: Operation) -> Value:
    value = _number(op, op.source(1, op.types[1]))
    mode = op.which(_TO_INTEGER)[:2]
    whole = value if mode == "rz" else value.intrinsic(formats.TO_INTEGER[mode])
    result = op.code.call(op.type, f"llvm.fpto{op.type.kind}i.sat", whole)
    if 64 in (op.type.bits, op.types[1].bits):  # otherwise NaN gives 0
        return result.unless(value.is_nan(), 1 << op.type.bits - 1)
    return result


@rule("cvt", f"{_FLOATS}, {_INTEGERS}", f"{ROUNDINGS} ftz sat")
def _from_integer(op: Operation) -> Value:
    value, mode = op.source(1, op.types[1]), op.which(ROUNDINGS, "rn")
    operation = f"{value.type.kind}itofp"
    if op.type.kind == "h" and value.type.bits == 64:
        return _finish(op, formats.rounded_to_odd(operation, value))
    if op.type.kind == "h":
        return _finish(op, value.convert(operation, F64))
    if mode == "rn":
        return _finish(op, value.convert(operation, op.type))
    # Some hosts convert by subtracting, which makes zero negative when rounding down.
    return _finish(op, formats.rounded(operation, mode, op.type, value).unless(value.eq(0), 0))


@rule("cvt", f"{_FLOATS}, {_FLOATS}", f"{ROUNDINGS} {_TO_INTEGER} ftz sat")
@rule("cvt", "f16 bf16 tf32, f32", f"{ROUNDINGS} rna relu satfinite")
def _between_floats(op: Operation) -> Value:
    value = _number(op, source := op.source(1, op.types[1]))
    if mode := op.which(_TO_INTEGER, ""):
        value = value.intrinsic(formats.TO_INTEGER[mode[:2]])
    result = _finish(op, value)
    if op.has("rna") and not op.has("satfinite"):  # it only cuts off a NaN's low bits
        return result.bits().unless(value.is_nan(), source.bits() & ~0x1FFF)
    return result


@rule("cvt", f"{_PAIRS}, f32 {_PAIRS}", "rn rz relu satfinite")
def _to_pair(op: Operation) -> Value:
    source = op.types[1]
    if source.element:
        lanes = op.source(1, source).split(TYPES[source.element])
    else:
        lanes = [op.source(2, source), op.source(1, source)]
    return join([_finish(op, _number(op, lane)) for lane in lanes])


def _number(op: Operation, value: Value) -> Value:
    return formats.widened(formats.flushed(value) if op.has("ftz") and value.type is F32 else value)


def _finish(op: Operation, value: Value) -> Value:
    """Round an f32 or f64 to the destination's type, under the instruction's modifiers."""
    type, mode = formats.element_of(op.type), op.which(f"{ROUNDINGS} rna", "rn")
    if op.has("sat"):
        value = formats.clamped(value)
    if op.has("relu"):
        value = formats.rectified(value)
    if value.type is F32 and type is not F32:
        value = value.convert("fpext", F64)
    if type.kind == "h":
        return formats.narrowed(value, type, mode, finite=op.has("satfinite"))
    if value.type is not type and mode == "rn":
        value = value.convert("fptrunc", F32)
    elif value.type is not type:
        value = formats.rounded("fptrunc", mode, F32, value)
    return formats.flushed(value) if op.has("ftz") and type is F32 else value
