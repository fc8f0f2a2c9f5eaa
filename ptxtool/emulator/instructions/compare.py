"""Comparison and selection."""

from ptxtool.emulator.instructions import formats
from ptxtool.emulator.instructions.floating import lanes_of
from ptxtool.emulator.instructions.table import BITS, FLOATS, HALVES, INTEGERS, SCALARS, rule
from ptxtool.emulator.translate.operation import Operation
from ptxtool.emulator.translate.values import F32, PRED, TYPES, Type, Value, join

_ORDERS = ("lt", "le", "gt", "ge")
# PTX's comparisons as LLVM's, for each kind of operand.
_ON_BITS = {"eq": "eq", "ne": "ne"}
_ON_UNSIGNED = _ON_BITS | {"lo": "ult", "ls": "ule", "hi": "ugt", "hs": "uge"}
_ON_UNSIGNED |= {name: f"u{name}" for name in _ORDERS}
_ON_SIGNED = _ON_BITS | {name: f"s{name}" for name in _ORDERS}
_ON_FLOATS = {"num": "ord", "nan": "uno"}
_ON_FLOATS |= {name: f"o{name}" for name in (*_ON_BITS, *_ORDERS)}
_ON_FLOATS |= {f"{name}u": f"u{name}" for name in (*_ON_BITS, *_ORDERS)}
_CONDITIONS = {"b": _ON_BITS, "u": _ON_UNSIGNED, "s": _ON_SIGNED, "f": _ON_FLOATS}
_NAMES = " ".join(_ON_UNSIGNED | _ON_FLOATS)
_LOGIC = {"and": Value.__and__, "or": Value.__or__, "xor": Value.__xor__}
_MODIFIERS = f"{_NAMES} and or xor ftz"
_ONE = {"f32": 0x3F800000, "f16": 0x3C00, "bf16": 0x3F80}


def _compare(op: Operation, type: Type) -> list[Value]:
    if formats.element_of(type).kind in "fh":
        left, right = lanes_of(op, 1, type), lanes_of(op, 2, type)
    else:
        left, right = [op.source(1, type)], [op.source(2, type)]
    condition = _CONDITIONS[left[0].type.kind].get(op.which(_NAMES))
    if not condition:
        raise op.refusal()
    return [a.compare(condition, b) for a, b in zip(left, right, strict=True)]


def _combined(op: Operation, outcome: Value) -> Value:
    logic = op.which("and or xor", "") if len(op.modifiers) > 1 else ""
    return _LOGIC[logic](outcome, op.source(3, PRED)) if logic else outcome


@rule("setp", f"{SCALARS} {HALVES}", _MODIFIERS)
def _set_predicate(op: Operation) -> None:
    outcomes = _compare(op, op.type)
    if len(outcomes) == 1 and "|" in op.operand(0):
        outcomes.append(~outcomes[0])
    op.result(*(_combined(op, each) for each in outcomes))


@rule("set", f"u16 s16 u32 s32 f32 {HALVES}, {BITS} {INTEGERS} {FLOATS} {HALVES}", _MODIFIERS)
def _set(op: Operation) -> Value:
    outcomes = _compare(op, op.types[1])
    lane = TYPES[f"u{op.type.bits // len(outcomes)}"]
    true = _ONE.get(formats.element_of(op.type).name, -1)
    return join([op.code.constant(lane, 0).unless(_combined(op, each), true) for each in outcomes])


@rule("selp", SCALARS)
def _select(op: Operation) -> Value:
    a, b = op.sources(2)
    return b.unless(op.source(3, PRED), a)


@rule("slct", f"{SCALARS}, s32 f32", "ftz")
def _select_by_sign(op: Operation) -> Value:
    a, b = op.sources(2)
    sign = lanes_of(op, 3, F32)[0] if op.types[1] is F32 else op.source(3, op.types[1])
    return b.unless(sign >= 0, a)
