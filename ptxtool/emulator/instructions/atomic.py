"""Atomics. No other thread of the device runs between a load and the store after it."""

from collections.abc import Callable

from ptxtool.emulator.abi import GLOBAL_END, Effect
from ptxtool.emulator.instructions import formats, movement, ordering
from ptxtool.emulator.instructions.integer import WORDS
from ptxtool.emulator.instructions.table import FLOATS, HALVES, rule
from ptxtool.emulator.translate.accesses import Access, load, store
from ptxtool.emulator.translate.operation import Operation
from ptxtool.emulator.translate.values import F32, PRED, U64, Value, join

_UPDATES: dict[str, Callable[..., Value]] = {
    "add": Value.__add__,
    "min": Value.min,
    "max": Value.max,
    "and": Value.__and__,
    "or": Value.__or__,
    "xor": Value.__xor__,
    "inc": lambda old, limit: (old + 1).unless(old >= limit, 0),
    "dec": lambda old, limit: (old - 1).unless(old.eq(0) | (old > limit), limit),
    "exch": lambda old, new: new,
    "cas": lambda old, expected, new: old.unless(old.eq(expected), new),
}
_COMMON = f"global shared shared::cta shared::cluster L2::cache_hint {ordering.ORDERS}"


@rule("atom red", WORDS, f"{_COMMON} add min max inc dec")
@rule("atom red", "b32 b64", f"{_COMMON} and or xor")
@rule("atom", "b16 b32 b64 b128", f"{_COMMON} exch cas")
@rule("atom red", FLOATS, f"{_COMMON} add {movement.VECTORS}")
@rule("atom red", HALVES, f"{_COMMON} add min max noftz {movement.VECTORS}")
def _atomic(op: Operation) -> None:
    name, width, size = op.which(" ".join(_UPDATES)), movement.width_of(op), op.type.bits // 8
    at = 1 if op.name == "atom" else 0
    movement.skip_cache_policy(op)
    reach, address = op.address(at, movement.space_of(op, "atomic"))
    # Compilers make a byte's atomic from its word's, which may reach past the object's end.
    may_overhang = size == 4 and name in ("cas", "and", "or", "xor")
    access = Access(op, reach, address, width * size, True, ordering.scope_of(op), may_overhang)
    access = access._replace(observes=bool(at) and op.site not in op.frame.unused_results)
    pointer, changed = access.locate(), address.like(0)
    columns = [op.elements(at + 1 + i, width) for i in range(2 if name == "cas" else 1)]
    rows = [[op.read(text, op.type) for text in row] for row in zip(*columns, strict=True)]
    for index, operands in enumerate(rows):
        attempt = op.code.label()
        op.code.emit(f"br label %{attempt}\n{attempt}:")
        old = load(op, op.type, pointer, index * size)
        if op.type is F32:
            is_global = op.code.constant(PRED, 0) if reach == "shared" else address < GLOBAL_END
            new = _add_floats(old, operands[0], is_global)
        elif formats.element_of(op.type).kind == "h":
            new = _update_halves(_UPDATES[name], old, operands[0])
        else:
            new = _UPDATES[name](old, *operands)
        if may_overhang:
            Access(op, reach, address + _last_byte_of(old ^ new), 1, writes=True).locate()
        changed |= (old ^ new if may_overhang else new.bits().ne(old.bits())).cast(U64)
        if op.has("sys") and size <= 8:
            _swap_or_retry(op.frame.offset(pointer, index * size), old, new, attempt)
        else:
            store(op, new, pointer, index * size)
        if at:
            op.write(op.elements(0, width)[index], old)
    effects = address.like(Effect.OBSERVES | Effect.STORES | ordering.effects_of(op))
    if name == "cas":
        effects = effects.unless(old.ne(operands[0]), effects & ~Effect.STORES)
    elif at and name in ("add", "inc", "dec"):
        effects |= Effect.DRAWS_TICKET
    access.synchronise(effects, changed)
    access.poll(changed.eq(0).cast(U64))  # most likely an attempt on a lock


def _swap_or_retry(pointer: str, old: Value, new: Value, attempt: str) -> None:
    """A host program's threads do run meanwhile."""
    code, onward = old.code, old.code.label()
    outcome = code.name(f"cmpxchg ptr {pointer}, {old.bits()}, {new.bits()} seq_cst seq_cst")
    swapped = code.name(f"extractvalue {{i{old.type.bits}, i1}} {outcome}, 1")
    code.emit(f"br i1 {swapped}, label %{onward}, label %{attempt}\n{onward}:")


def _last_byte_of(word: Value) -> Value:
    """The offset of the highest that is not zero, or 0."""
    first, second, third = ((word.cast(U64) >> bits).ne(0).cast(U64) for bits in (8, 16, 24))
    return first + second + third


def _add_floats(a: Value, b: Value, is_global: Value) -> Value:
    """In global memory, but not in shared memory, subnormal numbers are flushed."""
    return (a + b).unless(is_global, formats.flushed(formats.flushed(a) + formats.flushed(b)))


def _update_halves(update: Callable[..., Value], old: Value, operand: Value) -> Value:
    half = formats.element_of(old.type)
    lanes = (map(formats.widened, each.split(half)) for each in (old, operand))
    return join([formats.narrowed(result, half) for result in map(update, *lanes, strict=True)])
