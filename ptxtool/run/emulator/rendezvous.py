"""Releases the threads that wait for each other: at barriers, shuffles, votes and the like."""

import operator
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce

from ptxtool.run.emulator.abi import FULL_WARP, WARP_SIZE, Barrier, Collective, State
from ptxtool.run.emulator.block import Block

# Plain integers are much quicker than an enumeration's members.
READY, PAUSED, DONE = map(int, (State.READY, State.PAUSED, State.DONE))
BARRIER, WARP, CONVERGE = map(int, (State.BARRIER, State.WARP, State.CONVERGE))
_PATIENCE = 16  # turns for which lanes wait for the rest of their warp to catch up

Lanes = dict[int, int]  # each participant's value


def _mask(lanes: Lanes, value: int) -> int:
    return sum(1 << lane for lane, other in lanes.items() if other == value)


def _agree(lanes: Lanes) -> bool:
    return len(set(lanes.values())) == 1


# The collectives that give every participant the same result.
_UNIFORM: dict[int, Callable[[Lanes], int]] = {
    Collective.SYNC: lambda lanes: 0,
    Collective.ALL: lambda lanes: all(lanes.values()),
    Collective.ANY: lambda lanes: any(lanes.values()),
    Collective.UNI: _agree,
    Collective.BALLOT: lambda lanes: _mask(lanes, 1),
    Collective.MATCH_ALL: lambda lanes: _agree(lanes) and sum(1 << lane for lane in lanes),
    Collective.ADD: lambda lanes: sum(lanes.values()),
    Collective.MIN: lambda lanes: min(lanes.values()),
    Collective.MAX: lambda lanes: max(lanes.values()),
    Collective.AND: lambda lanes: reduce(operator.and_, lanes.values()),
    Collective.OR: lambda lanes: reduce(operator.or_, lanes.values()),
    Collective.XOR: lambda lanes: reduce(operator.xor, lanes.values()),
}
_BARRIER_REDUCTIONS: dict[int, Callable[[list[int]], int]] = {
    Barrier.POPC: sum,
    Barrier.AND: all,
    Barrier.OR: any,
}


class _Gathering:
    """The warps that have reached one barrier."""

    def __init__(self) -> None:
        self.warps = self.expected = 0  # expecting none stands for the whole block
        self.waiting: list[int] = []


class Rendezvous:
    def __init__(self, block: Block) -> None:
        self._block = block
        self._gatherings: dict[int, _Gathering] = defaultdict(_Gathering)
        self._waited: dict[int, int] = defaultdict(int)

    def release(self, states: list[int], kinds: set[int]) -> bool:
        """Make ready every thread whose wait is over. False if no thread can run."""
        waits = kinds - {DONE}
        if waits == {BARRIER} and not self._gatherings:  # everyone at __syncthreads()
            after = [DONE if each == DONE else READY for each in states] if DONE in kinds else None
            self._block.states[:] = array("Q", after or bytes(8 * len(states)))
            return True
        if max(waits) > PAUSED:
            for start in range(0, len(states), WARP_SIZE):
                self._release_warp(states, start)
            self._release_whole_block(states)
        self._block.states[:] = array("Q", states)
        return min(set(states)) <= PAUSED

    def _release_warp(self, states: list[int], start: int) -> None:
        warp = states[start : start + WARP_SIZE]
        waits = set(warp) - {DONE}
        if max(waits, default=READY) <= PAUSED:
            return
        kinds = {wait & 0xFF for wait in waits}
        if kinds == {BARRIER} and len({wait >> 16 & 0xFF for wait in waits}) == 1:
            # A barrier counts whole warps, leaving out the threads that have exited.
            self._arrive(states, [start + i for i, state in enumerate(warp) if state != DONE])
        for wait in waits:
            if wait & 0xFF == WARP:
                self._exchange(states, start, warp, wait)
        if CONVERGE in kinds:
            self._converge(states, start)

    def _exchange(self, states: list[int], start: int, warp: list[int], wait: int) -> None:
        block, mask, kind = self._block, wait >> 32, wait >> 8 & 0xFF
        stop = start + len(warp)
        members: Sequence[int] = range(len(warp))
        if mask != FULL_WARP or warp.count(wait) != len(warp):
            members = [lane for lane in members if mask >> lane & 1 and warp[lane] != DONE]
            if any(warp[lane] != wait for lane in members):
                return
        values = block.firsts[start:stop].tolist()
        lanes = {lane: values[lane] for lane in members}
        if kind == Collective.SHUFFLE:
            sources = block.seconds[start:stop].tolist()
            results = [lanes.get(sources[lane], 0) for lane in members]
        elif kind == Collective.MATCH_ANY:
            results = [_mask(lanes, value) for value in lanes.values()]
        else:
            results = [int(_UNIFORM[kind](lanes))] * len(lanes)
        for lane, result in zip(members, results, strict=True):
            block.results[start + lane] = result
            states[start + lane] = READY

    def _converge(self, states: list[int], start: int) -> None:
        """Lanes at one activemask, by the same calls, go on together; the hindmost go first."""
        warp = states[start : start + WARP_SIZE]
        others_run = min(warp) <= PAUSED
        self._waited[start] += 1
        if others_run and self._waited[start] < _PATIENCE:
            return
        groups: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for lane, state in enumerate(warp):
            if state == CONVERGE:
                groups[tuple(self._block.sites(start + lane))[::-1]].append(lane)
        starving = self._waited[start] >= _PATIENCE
        if starving or len(groups) == 1:
            self._waited[start] = 0
        for lanes in groups.values() if starving else [groups[min(groups)]]:
            mask = sum(1 << lane for lane in lanes)
            for lane in lanes:
                self._block.results[start + lane] = mask
                states[start + lane] = READY

    def _arrive(self, states: list[int], threads: list[int]) -> None:
        wait = states[threads[0]]
        number = wait >> 16 & 0xFF
        gathering = self._gatherings[number]
        gathering.warps += 1
        gathering.expected = (wait >> 32) // WARP_SIZE
        for thread in threads:
            if states[thread] >> 8 & 0xFF == Barrier.ARRIVE:
                states[thread] = READY
            else:
                states[thread] += State.ARRIVED - State.BARRIER
                gathering.waiting.append(thread)
        if gathering.warps == gathering.expected:
            self._open(states, number)

    def _release_whole_block(self, states: list[int]) -> None:
        live = len(states) - states.count(DONE)
        for number, gathering in list(self._gatherings.items()):
            if not gathering.expected and len(gathering.waiting) == live:
                self._open(states, number)

    def _open(self, states: list[int], number: int) -> None:
        waiting = self._gatherings.pop(number).waiting
        reduction = _BARRIER_REDUCTIONS.get(states[waiting[0]] >> 8 & 0xFF) if waiting else None
        result = int(reduction([self._block.firsts[each] for each in waiting])) if reduction else 0
        for thread in waiting:
            self._block.results[thread] = result
            states[thread] = READY
