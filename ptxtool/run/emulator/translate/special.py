"""The special registers. The emulated GPU has one multiprocessor, and no clusters."""

from collections.abc import Callable
from ctypes import Structure
from typing import TYPE_CHECKING

from ptxtool.formats.ptx.literals import Unreadable
from ptxtool.run.emulator.abi import WARP_SIZE, Block, Grid, Thread
from ptxtool.run.emulator.translate.values import U32, U64, Value
from ptxtool.run.emulator.windows import RESERVED_SHARED, RESERVED_SIZE

if TYPE_CHECKING:
    from ptxtool.run.emulator.translate.operation import Operation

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
_COMPUTED: dict[str, Callable[["Operation"], Value]] = {
    "laneid": lambda op: lane(op),
    "warpid": lambda op: _word(op, Thread, "index") / WARP_SIZE,
    "lanemask_eq": lambda op: lane_bit(op),
    "lanemask_lt": lambda op: lane_bit(op) - 1,
    "lanemask_le": lambda op: lane_bit(op) * 2 - 1,
    "lanemask_ge": lambda op: -lane_bit(op),
    "lanemask_gt": lambda op: -(lane_bit(op) * 2),
    **dict.fromkeys(("clock", "clock64", "globaltimer", "globaltimer_lo"), lambda op: _clock(op)),
    **dict.fromkeys(("clock_hi", "globaltimer_hi"), lambda op: _clock(op) >> 32),
}


def special_register(op: "Operation", text: str) -> Value:
    name = text[1:]
    if name in _COMPUTED:
        return _COMPUTED[name](op)
    if name in _WORDS:
        return _word(op, *_WORDS[name])
    if name in _CONSTANTS:
        return op.code.constant(U32, _CONSTANTS[name])
    raise Unreadable(f"the emulator does not implement the register '{text}'")


def lane(op: "Operation") -> Value:
    return _word(op, Thread, "index") & WARP_SIZE - 1


def lane_bit(op: "Operation") -> Value:
    return op.code.constant(U32, 1) << lane(op)


def local_top(op: "Operation") -> Value:
    return op.code.value(
        U64, f"load i64, ptr {op.frame.offset('%thread', Thread.local_top.offset)}"
    )


def _clock(op: "Operation") -> Value:
    return op.code.call(U64, "nanoseconds")


def _word(op: "Operation", record: type[Structure], name: str) -> Value:
    def load(type: str, base: str, offset: int) -> str:
        return op.code.name(
            f"load {type}, ptr {op.frame.offset(base, offset)}, !invariant.load !{{}}"
        )

    base = "%thread" if record is Thread else load("ptr", "%thread", Thread.block.offset)
    base = load("ptr", base, Block.grid.offset) if record is Grid else base
    return Value(op.code, U32, load("i32", base, getattr(record, name).offset))
