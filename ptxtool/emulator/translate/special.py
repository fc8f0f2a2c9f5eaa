"""The special registers. The emulated GPU has one multiprocessor, and no clusters."""

from collections.abc import Callable
from ctypes import Structure

from ptxtool.emulator.abi import WARP_SIZE, Block, Grid, Thread
from ptxtool.emulator.translate.frame import Frame
from ptxtool.emulator.translate.values import U32, U64, Value
from ptxtool.emulator.windows import RESERVED_SHARED, RESERVED_SIZE
from ptxtool.formats.ptx.literals import Unreadable

_CONSTANTS = {
    "nwarpid": 64,
    "smid": 0,
    "nsmid": 1,
    "gridid": 0,
    **{f"reserved_smem_offset_{name}": RESERVED_SHARED for name in ("begin", "0", "1")},
    **{f"reserved_smem_offset_{name}": RESERVED_SHARED + RESERVED_SIZE for name in ("end", "cap")},
    "is_explicit_cluster": 0,
    "cluster_ctarank": 0,
    "cluster_nctarank": 1,
    **{f"cluster_ctaid.{axis}": 0 for axis in "xyz"},
    **{f"cluster_nctaid.{axis}": 1 for axis in "xyz"},
    **{f"envreg{number}": 0 for number in (0, *range(3, 32))},
    **{f"{name}.w": 0 for name in ("tid", "ntid", "ctaid", "nctaid")},
}
# Each is a word of the thread's record, its block's or its grid's.
_WORDS = {
    "envreg1": (Grid, "workspace_high"),
    "envreg2": (Grid, "workspace_low"),
    "dynamic_smem_size": (Grid, "dynamic_shared"),
    "total_smem_size": (Grid, "total_shared"),
    "aggr_smem_size": (Grid, "total_shared"),
    **{
        f"{name}.{axis}": (record, f"{word}_{axis}")
        for record, word, names in (
            (Thread, "tid", "tid"),
            (Block, "ctaid", "ctaid clusterid"),
            (Grid, "ntid", "ntid"),
            (Grid, "nctaid", "nctaid nclusterid"),
        )
        for name in names.split()
        for axis in "xyz"
    },
}
_COMPUTED: dict[str, Callable[[Frame], Value]] = {
    "laneid": lambda frame: lane(frame),
    "warpid": lambda frame: _word(frame, Thread, "index") / WARP_SIZE,
    "lanemask_eq": lambda frame: lane_bit(frame),
    "lanemask_lt": lambda frame: lane_bit(frame) - 1,
    "lanemask_le": lambda frame: lane_bit(frame) * 2 - 1,
    "lanemask_ge": lambda frame: -lane_bit(frame),
    "lanemask_gt": lambda frame: -(lane_bit(frame) * 2),
    **dict.fromkeys(
        ("clock", "clock64", "globaltimer", "globaltimer_lo"), lambda frame: _clock(frame)
    ),
    **dict.fromkeys(("clock_hi", "globaltimer_hi"), lambda frame: _clock(frame) >> 32),
}


def special_register(frame: Frame, text: str) -> Value:
    name = text[1:]
    if name in _COMPUTED:
        return _COMPUTED[name](frame)
    if name in _WORDS:
        return _word(frame, *_WORDS[name])
    if name in _CONSTANTS:
        return frame.code.constant(U32, _CONSTANTS[name])
    raise Unreadable(f"the emulator does not implement the register '{text}'")


def lane(frame: Frame) -> Value:
    return _word(frame, Thread, "index") & WARP_SIZE - 1


def lane_bit(frame: Frame) -> Value:
    return frame.code.constant(U32, 1) << lane(frame)


def local_top(frame: Frame) -> Value:
    return frame.code.value(
        U64, f"load i64, ptr {frame.offset('%thread', Thread.local_top.offset)}"
    )


def _clock(frame: Frame) -> Value:
    return frame.code.call(U64, "nanoseconds")


def _word(frame: Frame, record: type[Structure], name: str) -> Value:
    def load(type: str, base: str, offset: int) -> str:
        return frame.code.name(
            f"load {type}, ptr {frame.offset(base, offset)}, !invariant.load !{{}}"
        )

    base = "%thread" if record is Thread else load("ptr", "%thread", Thread.block.offset)
    base = load("ptr", base, Block.grid.offset) if record is Grid else base
    return Value(frame.code, U32, load("i32", base, getattr(record, name).offset))
