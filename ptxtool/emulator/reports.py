"""Words a failure: what happened, in which thread, and the source lines that led there."""

import ctypes
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from ptxtool.emulator import abi
from ptxtool.emulator.abi import Reach, State
from ptxtool.emulator.faults import Cause
from ptxtool.emulator.memory import source_name
from ptxtool.emulator.stopped import Stopped
from ptxtool.emulator.uses import Uses
from ptxtool.formats.ptx.lines import (
    function_at,
    instruction_at,
    place_before_inlining,
    source_places,
)
from ptxtool.formats.ptx.module import PtxModule
from ptxtool.support.errors import message

_MAX_FRAMES = 12
_MAX_WAITS = 4
TO_STOP_CHECKING = "--no-race-check, NO_RACE_CHECK in CMake or race_check=False in Python"


def failure(headline: str, module: PtxModule, stopped: Stopped, *advice: str) -> str:
    sites = list(islice(stopped.sites(), _MAX_FRAMES + 1))
    who = f"in {_who(stopped)}{_instruction(module, sites)}"
    return message(headline, *_trace(module, sites), who, *advice)


def deadlock(module: PtxModule, threads: Sequence[Stopped]) -> str:
    waits = [
        (each.thread.state, tuple(each.sites())) if each.thread.state != State.DONE else None
        for each in threads
    ]
    lines = []
    for wait, count in Counter(filter(None, waits)).most_common(_MAX_WAITS):
        state, first = wait[0], threads[waits.index(wait)]
        if state & 0xFF == State.WARP:
            goal = f"for the lanes {state >> 32:#010x}"
        else:
            goal = f"at barrier {state >> 16 & 0xFF} for {state >> 32 or 'all'} threads"
        who = f"and {count - 1} more wait" if count > 1 else "waits"
        lines.append(f"thread {first.thread_id(first.thread.index)} {who} {goal}")
        lines += [f"  {line}" for line in _trace(module, wait[1])]
    return message(f"deadlock in block {threads[0].block_id(threads[0].block.number)}", *lines)


def divergence(module: PtxModule, threads: Iterable[Stopped]) -> str:
    return message(
        "divergent barrier: the threads of a warp reach it at different places",
        *(line for each in threads for line in _side(module, _who(each), [*each.sites()])),
        "a warp has to take one __syncthreads() together; move it out of the branch",
    )


def race(module: PtxModule, stopped: Stopped, sites: Sequence[int]) -> str:
    """`sites` are those of the instructions that stamps have the numbers of."""
    thread, grid = stopped.thread, stopped.grid
    uses = Uses(module, list(module.functions.values())[grid.kernel])
    address, stamp = thread.first, thread.second
    time, number = stamp >> abi.TIME_SHIFT, stamp % (1 << abi.NUMBER_BITS)
    block, space = stopped.block.number, "shared" if address >= abi.GLOBAL_END else "global"
    if space == "global":
        owner = grid.owners + 4 * (time - grid.since >> abi.LEASE_BITS)
        block = ctypes.c_uint32.from_address(owner).value
    rival = _who(stopped, (stamp >> abi.TAG_BITS) % 1024, block)
    path, alternatives = uses.calls_to(sites[number]) if number else ([], [])
    access = "write" if thread.state & abi.WRITES else "read"
    earlier = "write" if thread.state & abi.WROTE else "read"
    headline = f"data race on {space} memory: {stopped.describe(address)}"
    if time == abi.LAST_TIME:
        headline = f"{access} of a cp.async's target before its wait: {stopped.describe(address)}"
        earlier, advice = "copy", "wait for the copy, and then synchronise with its thread"
    elif block != stopped.block.number:
        advice = "between blocks it takes atomics with fences, a grid's sync(), or another launch"
    elif (stamp >> abi.TAG_BITS) % 1024 // abi.WARP_SIZE == thread.index // abi.WARP_SIZE:
        advice = "put __syncthreads() or __syncwarp() between them, or make both atomic"
    else:
        advice = "put __syncthreads() between them, or make both atomic"
    return message(
        headline,
        *_side(module, f"{access} by {_who(stopped)}", [*stopped.sites()]),
        *_side(module, f"earlier {earlier} by {rival}", path),
        *(f"  or by way of {_trace(module, [each])[-1]}" for each in alternatives[:_MAX_WAITS]),
        advice,
        f"to run without this check: {TO_STOP_CHECKING}",
    )


def wild_access(stopped: Stopped, offset: int, access: int) -> tuple[str, Cause]:
    size, reach = access & abi.SIZE_MASK, Reach(access >> abi.REACH_SHIFT & 7).name.lower()
    base = abi.WINDOWS.get(reach, 0)
    if base and offset >> 31 in (1, (1 << 33) - 1):  # a negative index
        offset = offset % (1 << 32) - (1 << 32)
    address = base + offset
    what = f"{'write' if access & abi.WRITE else 'read'} of {size} byte{'s' * (size > 1)}"
    where = f"at {address:#x}: {stopped.describe(address)}"
    space = next((s for s, at in abi.WINDOWS.items() if not address - at >> abi.WINDOW_BITS), "")
    if reach == "atomic" and space == "local":
        return f"atomic access to local memory {where}", Cause.WILD
    if (base and offset >= 1 << abi.WINDOW_BITS) or (space and reach == "global"):
        return f"invalid {what} at {offset:#x}, which is not a {reach} address", Cause.WILD
    if access & abi.WRITE and space in ("const", "param"):
        return f"invalid {what} {where}, which is read-only", Cause.WILD
    if address % size:
        return f"misaligned {what} {where}", Cause.MISALIGNED
    return f"invalid {what} {where}", Cause.WILD


def _who(stopped: Stopped, index: int | None = None, block: int | None = None) -> str:
    thread = stopped.thread_id(stopped.thread.index if index is None else index)
    place = stopped.block_id(stopped.block.number if block is None else block)
    return f"thread {thread} of block {place}"


def _instruction(module: PtxModule, sites: Sequence[int]) -> str:
    return f", at '{instruction_at(module, sites[0])}'" if sites else ""


def _side(module: PtxModule, title: str, sites: Sequence[int]) -> list[str]:
    return [title + _instruction(module, sites), *(f"  {line}" for line in _trace(module, sites))]


def _trace(module: PtxModule, sites: Sequence[int]) -> list[str]:
    lines = []
    for depth, site in enumerate(sites[:_MAX_FRAMES]):
        *inlined, place = source_places(module, site)
        if before := place_before_inlining(module, site):
            inlined, place = [place], f"near {before}"
        lines += [f"{each}: inlined" for each in inlined]
        name = source_name(function_at(module, site).name)
        lines.append(f"{place}: {'called from' if depth else 'in'} {name}")
    return [*lines, "..."] if len(sites) > _MAX_FRAMES else lines
