"""Words a failure: what happened, in which thread, and the source lines that led there."""

from collections import Counter
from itertools import islice

from ptxtool.demangle import demangle
from ptxtool.errors import message
from ptxtool.formats.ptx.lines import function_at, instruction_at, source_places
from ptxtool.formats.ptx.module import PtxModule
from ptxtool.run.emulator import abi
from ptxtool.run.emulator.abi import State, Thread
from ptxtool.run.emulator.block import Block
from ptxtool.run.emulator.memory import Memory

_MAX_FRAMES = 12
_MAX_WAITS = 4


def failure(headline: str, module: PtxModule, block: Block, thread: int, *advice: str) -> str:
    site = next(block.sites(thread), None)
    instruction = f", at '{instruction_at(module, site)}'" if site else ""
    who = f"in {_thread(block, thread)} of block {block.place}{instruction}"
    return message(headline, *_trace(module, block, thread), who, *advice)


def deadlock(module: PtxModule, block: Block) -> str:
    waits = [
        (state, tuple(block.sites(thread))) if state != State.DONE else None
        for thread, state in enumerate(block.states)
    ]
    lines = []
    for wait, count in Counter(filter(None, waits)).most_common(_MAX_WAITS):
        state, thread = wait[0], waits.index(wait)
        if state & 0xFF == State.WARP:
            goal = f"for the lanes {state >> 32:#010x}"
        else:
            goal = f"at barrier {state >> 16 & 0xFF} for {state >> 32 or 'all'} threads"
        who = f"and {count - 1} more wait" if count > 1 else "waits"
        lines.append(f"{_thread(block, thread)} {who} {goal}")
        lines += [f"  {line}" for line in _trace(module, block, thread)]
    return message(f"deadlock in block {block.place}", *lines)


def wild_access(memory: Memory, offset: int, access: int) -> str:
    size, reach = access & 0xFF, list(abi.REACH)[access >> 8 & 7]
    base, bound = abi.REACH[reach]
    if base and offset >> 31 in (1, (1 << 33) - 1):  # a negative index
        offset = offset % (1 << 32) - (1 << 32)
    address = base + offset
    what = f"{'write' if access & abi.WRITE else 'read'} of {size} byte{'s' * (size > 1)}"
    where = f"at {address:#x}: {memory.describe(address)}"
    space = next((s for s, at in abi.WINDOWS.items() if 0 <= address - at < 1 << abi.SLOT_BITS), "")
    if offset >= bound and reach == "atomic" and space == "local":
        return f"atomic access to local memory {where}"
    if offset >= bound and (base or space):
        return f"invalid {what} at {offset:#x}, which is not a {reach} address"
    if access & abi.WRITE and space in ("const", "param"):
        return f"invalid {what} {where}, which is read-only"
    return f"{'misaligned' if address % size else 'invalid'} {what} {where}"


def _thread(block: Block, thread: int) -> str:
    tid = tuple(block.word(thread, axis) for axis in (Thread.TID_X, Thread.TID_Y, Thread.TID_Z))
    return f"thread {tid}"


def _trace(module: PtxModule, block: Block, thread: int) -> list[str]:
    lines = []
    for depth, site in enumerate(islice(block.sites(thread), _MAX_FRAMES + 1)):
        if depth == _MAX_FRAMES:
            lines.append("...")
            break
        *inlined, place = source_places(module, site)
        lines += [f"{each}: inlined" for each in inlined]
        # The linker makes the names of static functions unique with a suffix.
        name = function_at(module, site).name
        function = demangle(name.partition("$")[0] or name)
        lines.append(f"{place}: {'called from' if depth else 'in'} {function}")
    return lines
