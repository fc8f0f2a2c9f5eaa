"""How translated functions find each other and the emulator, and how they pass arguments."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ptxtool.emulator.abi import CALL_HEADER, REGISTER_ARGUMENTS, padded
from ptxtool.emulator.symbols import Symbols
from ptxtool.emulator.translate.guesses import Guesses
from ptxtool.emulator.translate.prototypes import Callees
from ptxtool.formats.ptx.module import Function, PtxModule

_PARAMETER_ARRAY = re.compile(r"\.param\s[^;,\[]*\[(\d+)\]")


class Linkage(NamedTuple):
    symbols: Symbols
    callees: Callees
    # The host addresses of each function's code pointer and countdown.
    entries: int
    heat: int
    counts_calls: bool  # whether a function that calls takes stack for its return address
    checks_races: bool
    guesses: Guesses
    reasons: dict[tuple[int, int], str]  # why a site stops with a state, as translation finds them
    numbers: dict[int, int]  # what the race checker calls each site; 0 once it has no more numbers


def pointer(address: int) -> str:
    return f"inttoptr (i64 {address} to ptr)"


def argument_offsets(sizes: Iterable[int]) -> list[int]:
    """Where each argument lies in a call record, and then where the record ends."""
    offsets = [CALL_HEADER]
    for size in sizes:
        offsets.append(offsets[-1] + padded(size))
    return offsets


def argument_register(offset: int, size: int) -> int | None:
    index = (offset - CALL_HEADER) // 8
    return index if 0 < size <= 8 and index < REGISTER_ARGUMENTS else None


def result_in_memory(size: int) -> int:
    """The bytes that go through %result."""
    return padded(size) if size > 8 else 0


def parameter_offsets(function: Function) -> list[int]:
    """Within the parameter space for a kernel, and within the call record for others."""
    if not function.is_kernel:
        return argument_offsets(each.size for each in function.parameters)[:-1]
    offsets, end = [], 0
    for parameter in function.parameters:
        offsets.append(padded(end, parameter.align))
        end = offsets[-1] + parameter.size
    return offsets


def largest_frame(module: PtxModule) -> int:
    """A generous bound on the host stack that one function takes."""
    longest = max((len(each.body or ()) for each in module.functions.values()), default=0)
    arrays = sum(map(int, _PARAMETER_ARRAY.findall(module.text)))
    return (64 << 10) + 4 * longest + 4 * arrays
