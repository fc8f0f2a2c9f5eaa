"""The special registers. The emulated GPU has one multiprocessor, and no clusters."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ptxtool.formats.ptx.literals import Unreadable
from ptxtool.run.emulator.abi import WARP_SIZE, Grid, State, Thread
from ptxtool.run.emulator.translate.linkage import pointer
from ptxtool.run.emulator.translate.values import U32, U64, Value

if TYPE_CHECKING:
    from ptxtool.run.emulator.translate.operation import Operation

_CONSTANTS = {
    "nwarpid": 64,
    "smid": 0,
    "nsmid": 1,
    "gridid": 0,
    "is_explicit_cluster": 0,
    "cluster_ctarank": 0,
    "cluster_nctarank": 1,
    **{f"cluster_ctaid.{axis}": 0 for axis in "xyz"},
    **{f"cluster_nctaid.{axis}": 1 for axis in "xyz"},
    **{f"envreg{number}": 0 for number in (0, *range(3, 32))},
    **{f"{name}.w": 0 for name in ("tid", "ntid", "ctaid", "nctaid")},
}
_GRID_WORDS = {
    "envreg1": Grid.WORKSPACE_HIGH,
    "envreg2": Grid.WORKSPACE_LOW,
    "dynamic_smem_size": Grid.DYNAMIC_SHARED,
    "total_smem_size": Grid.TOTAL_SHARED,
    **{
        f"{name}.{axis}": Grid[f"{word}_{axis.upper()}"]
        for name, word in {
            "ntid": "NTID",
            "ctaid": "CTAID",
            "nctaid": "NCTAID",
            "clusterid": "CTAID",
            "nclusterid": "NCTAID",
        }.items()
        for axis in "xyz"
    },
}
_COMPUTED: dict[str, Callable[["Operation"], Value]] = {
    "tid.x": lambda op: _thread_word(op, Thread.TID_X),
    "tid.y": lambda op: _thread_word(op, Thread.TID_Y),
    "tid.z": lambda op: _thread_word(op, Thread.TID_Z),
    "laneid": lambda op: lane(op),
    "warpid": lambda op: _thread_word(op, Thread.INDEX) / WARP_SIZE,
    "lanemask_eq": lambda op: lane_bit(op),
    "lanemask_lt": lambda op: lane_bit(op) - 1,
    "lanemask_le": lambda op: lane_bit(op) * 2 - 1,
    "lanemask_ge": lambda op: -lane_bit(op),
    "lanemask_gt": lambda op: -(lane_bit(op) * 2),
    **dict.fromkeys(
        ("clock", "clock64", "globaltimer", "globaltimer_lo"), lambda op: op.stop(State.CLOCK)
    ),
    **dict.fromkeys(("clock_hi", "globaltimer_hi"), lambda op: op.stop(State.CLOCK) >> 32),
}


def special_register(op: "Operation", text: str) -> Value:
    name = text[1:]
    if name in _COMPUTED:
        return _COMPUTED[name](op)
    if name in _GRID_WORDS:
        return op.code.value(U64, f"load i64, ptr {_grid_word(op, _GRID_WORDS[name])}, !tbaa !2")
    if name in _CONSTANTS:
        return op.code.constant(U32, _CONSTANTS[name])
    raise Unreadable(f"the emulator does not implement the register '{text}'")


def lane(op: "Operation") -> Value:
    return _thread_word(op, Thread.INDEX) & WARP_SIZE - 1


def lane_bit(op: "Operation") -> Value:
    return op.code.constant(U32, 1) << lane(op)


def _grid_word(op: "Operation", word: Grid) -> str:
    return pointer(op.frame.linkage.grid + 8 * word)


def _thread_word(op: "Operation", word: Thread) -> Value:
    record = op.code.name(f"load ptr, ptr {_grid_word(op, Grid.CURRENT)}, !tbaa !2")
    return op.code.value(U32, f"load i32, ptr {op.frame.offset(record, 8 * word)}, !tbaa !2")
