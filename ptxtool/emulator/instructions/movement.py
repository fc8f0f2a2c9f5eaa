"""Moves, loads and stores, address conversions and the local stack."""

from ptxtool.emulator.abi import GLOBAL_END, WINDOW_BITS, WINDOWS, Effect, State, Strength
from ptxtool.emulator.instructions.ordering import ORDERS, effects_of, is_strong, scope_of
from ptxtool.emulator.instructions.table import SCALARS, formula, rule
from ptxtool.emulator.translate.accesses import Access, load, store
from ptxtool.emulator.translate.operation import Operation
from ptxtool.emulator.translate.special import local_top
from ptxtool.emulator.translate.values import PRED, U32, U64, Value, unsigned
from ptxtool.formats.ptx.literals import integer

# Without clusters, a cluster's shared memory is the block's.
SPACES = "global const local shared shared::cta shared::cluster param param::entry param::func"
_EVICTIONS = ("normal", "unchanged", "first", "last")
HINTS = (
    "nc ca cg cs lu cv wb wt L1::no_allocate L2::cache_hint L2::64B L2::128B L2::256B "
    + " ".join(f"{level}::evict_{policy}" for level in ("L1", "L2") for policy in _EVICTIONS)
)
VECTORS = "v2 v4 v8"
_DATA = f"b8 u8 s8 b128 {SCALARS}"

formula("mov", f"pred b128 {SCALARS}", lambda a: a)


def space_of(op: Operation, default: str = "generic") -> str:
    return op.which(SPACES, default).partition("::")[0]


def width_of(op: Operation) -> int:
    return int(op.which(VECTORS, "v1")[1:])


def skip_cache_policy(op: Operation) -> None:
    if op.has("L2::cache_hint"):
        op.operand(op.count - 1)


def _parameter(op: Operation, index: int, size: int) -> str | None:
    skip_cache_policy(op)
    return op.parameter(index, size) if space_of(op) == "param" else None


def _keep_in_step(op: Operation) -> None:
    """Much CUDA code passes values within a warp through volatile shared memory, and no barrier."""
    space = space_of(op)
    if op.has("volatile") and space == "shared":
        op.wait(State.CONVERGE, op.code.constant(PRED, 1))
    elif op.has("volatile") and space == "generic":
        with op.code.when(_within(op.address(0, space)[1], "shared")):
            op.wait(State.CONVERGE, op.code.constant(PRED, 1))


def _within(address: Value, space: str) -> Value:
    return address - WINDOWS[space] < 1 << WINDOW_BITS


@rule("ld ldu", _DATA, f"{SPACES} {ORDERS} {HINTS} {VECTORS}")
def _load(op: Operation) -> None:
    width, size = width_of(op), op.type.bits // 8
    if 0 < op.used_bytes.bit_length() < width * size and space_of(op) != "param":
        return _widened_load(op, width, size)
    pointer = _parameter(op, 1, width * size) or _source(op, width * size)
    for index, name in enumerate(op.elements(0, width)):
        op.write(name, load(op, op.type, pointer, index * size))


def _source(op: Operation, size: int) -> str:
    access = Access(op, *op.address(1, space_of(op)), size)
    # The first guess of a loop that swaps a word, perhaps for the sake of a byte in it.
    is_swapped = op.operand(1) in op.frame.swapped
    access = access._replace(may_overhang=is_swapped and size == 4)
    if is_strong(op):
        access = access._replace(strength=scope_of(op), observes=True)
        access.poll()
        pointer = access.locate()
        access.synchronise(Effect.OBSERVES | effects_of(op), 0)
        return pointer
    if op.site not in op.frame.guesses:
        return access.read()
    if is_swapped or op.frame.guesses[op.site]:
        return access.locate()
    return access._replace(strength=Strength.DEVICE).read()


def _widened_load(op: Operation, width: int, size: int) -> None:
    """It is aligned, so on a GPU its end may lie outside the object. Only the rest is read."""
    (reach, address), used = op.address(1, space_of(op)), op.used_bytes.bit_length()
    skip_cache_policy(op)
    op.require((address & width * size - 1).eq(0), "misaligned read")
    last = Access(op, reach, address + (used - 1), 1).read()
    Access(op, reach, address, 1).read()
    for index, name in enumerate(op.elements(0, width)):
        value = op.code.constant(unsigned(8 * size), 0)
        for at in range(index * size, min(used, (index + 1) * size)):
            value |= load(op, unsigned(8), last, at - used + 1).cast(value.type) << 8 * (at % size)
        op.write(name, value.cast(op.type))


@rule("st", _DATA, f"{SPACES} {ORDERS} {HINTS} {VECTORS}")
def _store(op: Operation) -> None:
    width, size = width_of(op), op.type.bits // 8
    names = op.elements(1, width)
    parts = {index: op.read(name, op.type) for index, name in enumerate(names) if name != "_"}
    _keep_in_step(op)
    if pointer := _parameter(op, 0, width * size):
        for index, part in parts.items():
            store(op, part, pointer, index * size)
        return
    access = Access(op, *op.address(0, space_of(op)), width * size, writes=True)
    if is_strong(op):
        access = access._replace(strength=scope_of(op))
        pointer = access.locate()
        for index, part in parts.items():
            store(op, part, pointer, index * size)
        access.synchronise(Effect.STORES | effects_of(op))
    elif len(parts) == width and access.size <= 16:
        access.write([*parts.values()])
    else:
        access.locate()
        for index, part in parts.items():
            access._replace(address=access.address + index * size, size=size).write([part])
    _keep_in_step(op)


@rule("prefetch prefetchu", "", f"global local L1 L2 {HINTS}")
def _prefetch(op: Operation) -> None:
    op.operand(0)


@rule("cvta", "u32 u64", f"to {SPACES}")
def _convert_address(op: Operation) -> Value:
    space = space_of(op, "")
    if not space or (op.type is U32 and not op.has("to")):
        raise op.refusal()
    if space == "param" and not op.frame.function.is_kernel and not op.has("to"):
        space = "local"
    address, base = op.source(1), WINDOWS.get(space, 0)
    return address + (-base if op.has("to") else base) if base else address


@rule("isspacep", "", SPACES)
def _is_in_space(op: Operation) -> Value:
    address, space = op.source(1, U64), space_of(op, "")
    if not space:
        raise op.refusal()
    if space == "global":  # the ISA puts kernel parameters within the global window
        return (address < GLOBAL_END) | _within(address, "param")
    return _within(address, space)


@rule("stacksave", "u32 u64")
def _save_stack(op: Operation) -> Value:
    return local_top(op.frame).cast(op.type)


@rule("stackrestore", "u32 u64")
def _restore_stack(op: Operation) -> None:
    op.frame.moves_stack = True
    op.call("set_local_top", op.source(0).cast(U64), f"i64 {op.site}, ptr %call")


@rule("alloca", "u32 u64")
def _allocate(op: Operation) -> Value:
    align = max(8, integer(op.operand(2)) if op.count > 2 else 0)
    start = local_top(op.frame) + (align - 1) & -align
    op.frame.moves_stack = True
    op.call("push_local", start, op.source(1).cast(U64), f"i64 {op.site}, ptr %call")
    return start.cast(op.type)
