"""Moves, loads and stores, address conversions and the local stack."""

from ptxtool.formats.ptx.literals import integer
from ptxtool.run.emulator.abi import GLOBAL_END, SLOT_BITS, WINDOWS, State
from ptxtool.run.emulator.instructions.table import SCALARS, formula, rule
from ptxtool.run.emulator.translate.operation import Operation
from ptxtool.run.emulator.translate.values import PRED, U32, U64, Type, Value, unsigned

# Without clusters, a cluster's shared memory is the block's.
SPACES = "global const local shared shared::cta shared::cluster param param::entry param::func"
# One thread runs at a time, so memory is sequentially consistent, and there is no cache to hint at.
ORDERS = "weak relaxed acquire release acq_rel sc volatile mmio cta cluster gpu sys"
_EVICTIONS = ("normal", "unchanged", "first", "last")
HINTS = (
    "nc ca cg cs lu cv wb wt L1::no_allocate L2::cache_hint L2::64B L2::128B L2::256B "
    + " ".join(f"{level}::evict_{policy}" for level in ("L1", "L2") for policy in _EVICTIONS)
)
VECTORS = "v2 v4 v8"
_DATA = f"b8 u8 s8 b128 {SCALARS}"
_MAY_SPIN = {"volatile", "relaxed", "acquire", "cv"}

formula("mov", f"pred b128 {SCALARS}", lambda a: a)


def space_of(op: Operation, default: str = "generic") -> str:
    return op.which(SPACES, default).partition("::")[0]


def width_of(op: Operation) -> int:
    return int(op.which(VECTORS, "v1")[1:])


def skip_cache_policy(op: Operation) -> None:
    if op.has("L2::cache_hint"):
        op.operand(op.count - 1)


def load(op: Operation, type: Type, pointer: str, offset: int = 0) -> Value:
    return op.code.value(
        type, f"load {type.ir}, ptr {op.frame.offset(pointer, offset)}, align 1, !tbaa !4"
    )


def store(op: Operation, value: Value, pointer: str, offset: int = 0) -> None:
    op.code.emit(f"store {value}, ptr {op.frame.offset(pointer, offset)}, align 1, !tbaa !4")


def _pointer(op: Operation, index: int, size: int) -> str:
    space = space_of(op)
    skip_cache_policy(op)
    if space == "param" and (pointer := op.parameter(index, size)):
        return pointer
    # The first guess of a loop that swaps a word, for the sake of a byte in it.
    guesses = op.name == "ld" and size == 4 and op.operand(index) in op.frame.swapped
    return op.locate(*op.address(index, space), size, write=op.name == "st", may_overhang=guesses)


def _keep_in_step(op: Operation) -> None:
    """Much CUDA code passes values within a warp through volatile shared memory, and no barrier."""
    space = space_of(op)
    if op.has("volatile") and space == "shared":
        op.stop(State.CONVERGE)
    elif op.has("volatile") and space == "generic":
        with op.code.when(_within(op.address(0, space)[1], "shared")):
            op.stop(State.CONVERGE)


def _within(address: Value, space: str) -> Value:
    return address - WINDOWS[space] < 1 << SLOT_BITS


@rule("ld ldu", _DATA, f"{SPACES} {ORDERS} {HINTS} {VECTORS}")
def _load(op: Operation) -> None:
    if not _MAY_SPIN.isdisjoint(op.modifiers):
        op.code.emit("call void @poll(i64 1)")
    width, size = width_of(op), op.type.bits // 8
    if 0 < op.used_bytes.bit_length() < width * size and space_of(op) != "param":
        return _widened_load(op, width, size)
    pointer = _pointer(op, 1, width * size)
    for index, name in enumerate(op.elements(0, width)):
        op.write(name, load(op, op.type, pointer, index * size))


def _widened_load(op: Operation, width: int, size: int) -> None:
    """It is aligned, so on a GPU its end may lie outside the object. Only the rest is read."""
    (reach, address), used = op.address(1, space_of(op)), op.used_bytes.bit_length()
    skip_cache_policy(op)
    op.require((address & width * size - 1).eq(0), "misaligned read")
    last = op.locate(reach, address + (used - 1), 1, write=False)
    for index, name in enumerate(op.elements(0, width)):
        value = op.code.constant(unsigned(8 * size), 0)
        for at in range(index * size, min(used, (index + 1) * size)):
            value |= load(op, unsigned(8), last, at - used + 1).cast(value.type) << 8 * (at % size)
        op.write(name, value.cast(op.type))


@rule("st", _DATA, f"{SPACES} {ORDERS} {HINTS} {VECTORS}")
def _store(op: Operation) -> None:
    width, size = width_of(op), op.type.bits // 8
    _keep_in_step(op)
    pointer = _pointer(op, 0, width * size)
    for index, name in enumerate(op.elements(1, width)):
        if name != "_":
            store(op, op.read(name, op.type), pointer, index * size)
    _keep_in_step(op)


@rule("cp", "", f"async global shared shared::cta {HINTS} commit_group wait_group wait_all")
def _copy_asynchronously(op: Operation) -> None:
    """The copy is made at once, so there is never one to wait for."""
    if step := op.which("commit_group wait_group wait_all", ""):
        if step == "wait_group":
            op.operand(0)
        return
    size = integer(op.operand(2))
    if size not in (4, 8, 16):
        raise op.refusal()
    skip_cache_policy(op)
    wanted = op.code.constant(U32, size)
    if 3 in op.unused:
        register = op.frame.register(op.scope, op.operand(3))
        is_flag = register and register[1] == 1
        wanted = wanted.unless(op.source(3, PRED), 0) if is_flag else op.source(3, U32).min(size)
    destination = op.locate(*op.address(0, "shared"), size, write=True)
    reach, source = op.address(1, "global")
    op.require((source & size - 1).eq(0), "misaligned source of cp.async")
    op.code.emit(f"call void @llvm.memset(ptr {destination}, i8 0, i64 {size}, i1 0)")
    with op.code.when(wanted.ne(0)):
        op.locate(reach, source + wanted.cast(U64) - 1, 1, write=False)
        first = op.locate(reach, source, 1, write=False)
        op.code.emit(f"call void @llvm.memcpy(ptr {destination}, ptr {first}, {wanted}, i1 0)")


@rule("prefetch prefetchu", "", f"global local L1 L2 {HINTS}")
def _prefetch(op: Operation) -> None:
    op.operand(0)


@rule("membar", "", "cta gl sys")
@rule("fence", "", ORDERS)
@rule("griddepcontrol", "", "launch_dependents wait")  # grids never overlap
def _fence(op: Operation) -> None:
    pass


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


def _set_top(op: Operation, top: Value) -> None:
    op.frame.moves_stack = True
    op.code.emit(f"call void @set_local_top({top}, i64 {op.site}, ptr %call)")


@rule("stacksave", "u32 u64")
def _save_stack(op: Operation) -> Value:
    return op.code.call(U64, "local_top").cast(op.type)


@rule("stackrestore", "u32 u64")
def _restore_stack(op: Operation) -> None:
    _set_top(op, op.source(0).cast(U64))


@rule("alloca", "u32 u64")
def _allocate(op: Operation) -> Value:
    align = max(8, integer(op.operand(2)) if op.count > 2 else 0)
    start = op.code.call(U64, "local_top") + (align - 1) & -align
    _set_top(op, start.intrinsic("uadd.sat", op.source(1).cast(U64)))
    return start.cast(op.type)
