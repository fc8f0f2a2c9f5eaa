"""Asynchronous copies, and the barriers in shared memory that can wait for them."""

from ptxtool.emulator.abi import SHARED, Arrival, Strength
from ptxtool.emulator.instructions.movement import HINTS, skip_cache_policy, space_of
from ptxtool.emulator.instructions.table import rule
from ptxtool.emulator.translate.accesses import Access
from ptxtool.emulator.translate.operation import Operation
from ptxtool.emulator.translate.values import PRED, U32, U64, Value
from ptxtool.formats.ptx.literals import integer

_SHARED = "shared shared::cta shared::cluster"
_MBARRIER = f"{_SHARED} relaxed release acquire cta cluster"
_BULK_PIECE = 16


def _copy_in(op: Operation, size: Value, used: Value, piece: int) -> None:
    target = Access(op, *op.address(0, "shared"), piece, writes=True)
    sizes = size.cast(U64), used.cast(U64)
    op.call(
        "copy_to_shared",
        target.address,
        op.address(1, "global")[1],
        *sizes,
        target.word,
        "ptr %call",
    )


@rule("cp", "", f"async global shared shared::cta {HINTS}")
def _copy(op: Operation) -> None:
    size = integer(op.operand(2))
    if size not in (4, 8, 16):
        raise op.refusal()
    skip_cache_policy(op)
    used = whole = op.code.constant(U32, size)
    if 3 in op.unused:
        register = op.frame.register(op.scope, op.operand(3))
        is_flag = register and register[1] == 1
        used = whole.unless(op.source(3, PRED), 0) if is_flag else op.source(3, U32).min(size)
    _copy_in(op, whole, used, size)


@rule("cp", "", "async commit_group wait_group wait_all bulk read")
def _group(op: Operation) -> None:
    """A bulk group has copies out of shared memory, and those are over at once."""
    step = op.which("commit_group wait_group wait_all")
    left = integer(op.operand(0)) if step == "wait_group" else 0
    if op.has("bulk") or not op.frame.linkage.checks_races:
        return
    if step != "wait_group":
        op.call("commit_copies")
    if step != "commit_group":
        op.call("await_copies", f"i64 {left}")


def _bulk_size(op: Operation) -> Value:
    skip_cache_policy(op)
    size = op.source(2, U32).cast(U64)
    op.require((size & _BULK_PIECE - 1).eq(0), "the size of a bulk copy is a multiple of 16")
    return size


@rule("cp", "", f"async bulk global {_SHARED} mbarrier::complete_tx::bytes L2::cache_hint")
def _bulk_copy_in(op: Operation) -> None:
    if not op.has("global"):
        raise op.refusal()
    size = _bulk_size(op)
    _copy_in(op, size, size, _BULK_PIECE)
    barrier = Access(op, *op.address(3, "shared"), 8, strength=Strength.BLOCK)
    _use(barrier, "track_copies")
    _use(barrier, "expect_bytes", -size)


@rule("cp", "", "async bulk global shared::cta bulk_group L2::cache_hint")
def _bulk_copy_out(op: Operation) -> None:
    target, size = Access(op, *op.address(0, "global"), _BULK_PIECE, writes=True), _bulk_size(op)
    source = op.address(1, "shared")[1]
    op.call("copy_to_global", target.address, source, size, target.word, "ptr %call")


def _barrier(op: Operation, index: int, *, writes: bool = False) -> Access:
    reach, address = op.address(index, space_of(op))
    if reach == "generic":
        address -= SHARED
    return Access(op, "shared", address, 8, writes, Strength.WEAK if writes else Strength.BLOCK)


def _use(barrier: Access, action: str, *operands: Value | int) -> Value:
    """Only an arrival and a test have a result."""
    words = (barrier.address.like(each).cast(U64) for each in operands)
    arguments = "ptr %thread", barrier.address, *words, barrier.word, "ptr %call"
    return barrier.op.code.call(U64, f"mbarrier_{action}", *arguments)


@rule("cp", "b64", f"async mbarrier arrive noinc {_SHARED}")
def _arrive_after_copies(op: Operation) -> None:
    barrier = _barrier(op, 0)
    _use(barrier, "track_copies")
    if op.has("noinc"):
        _use(barrier, "arrive", 1, 0)


@rule("mbarrier", "b64", f"{_SHARED} init inval")
def _begin_or_end(op: Operation) -> None:
    if op.which("init inval") == "init":
        _use(_barrier(op, 0, writes=True), "init", op.source(1, U32))
    else:
        _use(_barrier(op, 0, writes=True), "invalidate")


@rule("mbarrier", "b64", f"{_MBARRIER} expect_tx complete_tx")
def _count_bytes(op: Operation) -> None:
    count = op.source(1, U32).cast(U64)
    is_expected = op.which("expect_tx complete_tx") == "expect_tx"
    _use(_barrier(op, 0), "expect_bytes", count if is_expected else -count)


@rule("mbarrier", "b64", f"{_MBARRIER} arrive arrive_drop expect_tx noComplete")
def _arrive(op: Operation) -> Value:
    barrier = _barrier(op, 1)
    count: Value | int = op.source(2, U32) if op.count > 2 else 1
    if op.has("expect_tx"):
        _use(barrier, "expect_bytes", count)
        count = 1
    flags = Arrival.DROPS * op.has("arrive_drop") | Arrival.RELEASES * (not op.has("relaxed"))
    return _use(barrier, "arrive", count, flags | Arrival.MUST_NOT_COMPLETE * op.has("noComplete"))


@rule("mbarrier", "b64", f"{_MBARRIER} test_wait try_wait parity")
def _test(op: Operation) -> Value:
    if op.count > 3:
        op.source(3, U32)  # how long it may sleep
    if op.has("parity"):
        parity = op.source(2, U32)
    else:
        parity = op.code.call(U64, "mbarrier_phase", op.source(2))
    return _use(_barrier(op, 1), "test", parity, not op.has("relaxed")).cast(PRED)


@rule("mbarrier", "b64", "pending_count")
def _pending(op: Operation) -> Value:
    return op.code.call(U64, "mbarrier_pending", op.source(1)).cast(U32)
