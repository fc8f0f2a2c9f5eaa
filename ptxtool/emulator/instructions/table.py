"""The table of rules. An instruction runs only if one rule knows its name, type and modifiers."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from ptxtool.emulator.translate.operation import Operation
from ptxtool.emulator.translate.values import TYPES, Type, Value
from ptxtool.formats.ptx.literals import Unreadable

SIGNED, UNSIGNED, BITS = "s16 s32 s64", "u16 u32 u64", "b16 b32 b64"
INTEGERS = f"{SIGNED} {UNSIGNED}"
FLOATS, HALVES = "f32 f64", "f16 f16x2 bf16 bf16x2"
SCALARS = f"{BITS} {INTEGERS} {FLOATS}"
ROUNDINGS = "rn rz rm rp"

Apply = Callable[[Operation], Value | None]  # a value that it returns goes to the first operand


class _Rule(NamedTuple):
    types: list[set[str]]
    modifiers: set[str]
    apply: Apply


_RULES: dict[str, list[_Rule]] = defaultdict(list)


def rule(names: str, types: str = "", modifiers: str = "") -> Callable[[Apply], Apply]:
    """Each argument is a list of words. A comma starts the choices for a second type."""

    def register(apply: Apply) -> Apply:
        choices = [set(each.split()) for each in types.split(",") if each]
        for name in names.split():
            _RULES[name].append(_Rule(choices, set(modifiers.split()), apply))
        return apply

    return register


def formula(name: str, types: str, compute: Callable[..., Value]) -> None:
    """An instruction without modifiers, whose sources all have its type."""
    count = compute.__code__.co_argcount
    rule(name, types)(lambda op: compute(*op.sources(count)))


@cache
def decode(opcode: str) -> tuple[Apply, str, tuple[Type, ...], frozenset[str]]:
    name, *words = opcode.split(".")
    types = [word for word in words if word in TYPES]
    modifiers = frozenset(words).difference(types)
    for choices, known, apply in _RULES.get(name, ()):
        fits = len(types) == len(choices) and all(
            map(set.__contains__, choices, types, strict=True)
        )
        if fits and modifiers <= known:
            return apply, name, tuple(TYPES[each] for each in types), modifiers
    raise Unreadable(f"the emulator does not implement the instruction '{opcode}'")
