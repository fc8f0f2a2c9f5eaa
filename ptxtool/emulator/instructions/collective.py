"""Barriers and the operations of a warp. The thread stops, and native/threads/ does the rest."""

from ptxtool.emulator.abi import ALIGNED, WARP_SIZE, Barrier, Collective, State
from ptxtool.emulator.instructions.table import rule
from ptxtool.emulator.translate.operation import Operation
from ptxtool.emulator.translate.special import lane, lane_bit
from ptxtool.emulator.translate.values import PRED, S32, U32, U64, Value

_BARRIERS = 16


def _meet(op: Operation, kind: Collective, *operands: Value) -> Value:
    # Before sm_70 these had no mask, and worked on whichever lanes were running together.
    mask = op.source(op.count - 1, U32) if op.has("sync") else _active_lanes(op)
    op.require((mask & lane_bit(op.frame)).ne(0), "the thread's own lane is not in the member mask")
    return op.wait(mask.cast(U64) << 32 | kind << 8 | State.WARP, *operands)


def _active_lanes(op: Operation) -> Value:
    return op.wait(State.CONVERGE).cast(U32)


rule("activemask", "b32")(_active_lanes)


@rule("bar barrier", "", "cta sync arrive aligned")
@rule("bar barrier", "u32 pred", "cta red popc and or aligned")
def _barrier(op: Operation) -> Value | None:
    reduces = bool(op.types)
    kind = Barrier[op.which("popc and or" if reduces else "sync arrive").upper()]
    number = op.source(reduces, U32)
    counted = op.count == (4 if reduces else 2)
    count = op.source(reduces + 1, U32) if counted else number.like(0)
    valid = (number < _BARRIERS) & (count & WARP_SIZE - 1).eq(0)
    op.require(valid, "a barrier's number is 0 to 15, and its thread count a multiple of 32")
    wait = count.cast(U64) << 32 | number.cast(U64) << 16 | kind << 8 | State.BARRIER
    if op.name == "bar" or op.has("aligned"):
        wait |= ALIGNED
    if reduces:
        return op.wait(wait, op.source(op.count - 1, PRED)).cast(op.type)
    op.wait(wait)
    return None


@rule("bar", "", "warp sync")
def _warp_barrier(op: Operation) -> None:
    _meet(op, Collective.SYNC)


@rule("shfl", "b32", "sync up down bfly idx")
def _shuffle(op: Operation) -> None:
    own, mode = lane(op.frame).cast(S32), op.which("up down bfly idx")
    offset, control = op.source(2, S32) & 31, op.source(3, S32)
    segment = control >> 8 & 31
    bound = own & segment | control & 31 & ~segment
    if mode == "idx":
        source = own & segment | offset & ~segment
    else:
        source = own - offset if mode == "up" else own + offset if mode == "down" else own ^ offset
    in_range = source >= bound if mode == "up" else source <= bound
    value = _meet(op, Collective.SHUFFLE, op.source(1), own.unless(in_range, source))
    op.result(value.cast(U32), in_range)


@rule("vote", "pred", "sync all any uni")
@rule("vote", "b32", "sync ballot")
def _vote(op: Operation) -> Value:
    kind = Collective[op.which("all any uni ballot").upper()]
    return _meet(op, kind, op.source(1, PRED)).cast(op.type)


@rule("match", "b32 b64", "sync any all")
def _match(op: Operation) -> None:
    kind = Collective[f"MATCH_{op.which('any all').upper()}"]
    lanes = _meet(op, kind, op.source(1)).cast(U32)
    op.result(lanes, lanes.ne(0))


@rule("redux", "u32 s32", "sync add min max")
@rule("redux", "b32", "sync and or xor")
def _reduce(op: Operation) -> Value:
    name = op.which("add min max and or xor")
    # With its sign bit flipped, a signed number sorts as an unsigned one.
    flip = 1 << 31 if op.type is S32 and name != "add" else 0
    return _meet(op, Collective[name.upper()], op.source(1) ^ flip).cast(U32) ^ flip


@rule("elect", "", "sync")
def _elect(op: Operation) -> None:
    leader = _meet(op, Collective.MIN, lane(op.frame)).cast(U32)
    op.result(leader, leader.eq(lane(op.frame)))
