"""Runs a grid on one host thread: a block at a time, and within it a thread at a time."""

from collections import deque
from collections.abc import Callable, Iterator

from ptxtool.run.device import Extent, Geometry
from ptxtool.run.emulator.abi import Grid
from ptxtool.run.emulator.block import Block
from ptxtool.run.emulator.memory import Memory
from ptxtool.run.emulator.rendezvous import DONE, PAUSED, READY, Rendezvous

# A block that runs for long may be waiting for a later one, so that one starts too, as long as a
# GPU could hold them all.
MAX_RESIDENT_THREADS = 1 << 16
MAX_RESIDENT_BLOCKS = 2048
_SWEEPS_PER_TURN = 2048
_SWEEPS_PER_PAUSE = 256


class Deadlock(Exception):
    def __init__(self, block: Block) -> None:
        self.block = block


class Scheduler:
    def __init__(
        self,
        memory: Memory,
        words: memoryview,
        sweep: Callable[[int, int], int | None],
        serve: Callable[[Block, int], None],
    ) -> None:
        self._memory, self._words, self._sweep, self._serve = memory, words, sweep, serve

    def run(self, geometry: Geometry, new_block: Callable[[], Block]) -> Block:
        """Gives a block that it has no more use for."""
        # The fewer threads there are to take turns, the longer a turn can be.
        polls = max(512, 1 << 15 >> geometry.threads.bit_length())
        alone = geometry.threads == 1 and geometry.grid == (1, 1, 1)
        self._words[Grid.POLL_MASK] = self._words[Grid.POLLS] = (1 << 24 if alone else polls) - 1
        most = min(MAX_RESIDENT_BLOCKS, MAX_RESIDENT_THREADS // geometry.threads)
        places = _places(geometry.grid)
        resident: deque[tuple[Block, Rendezvous]] = deque()
        idle: list[Block] = []
        while True:
            if len(resident) < most and (place := next(places, None)):
                block = idle.pop() if idle else new_block()
                block.begin(place)
                resident.appendleft((block, Rendezvous(block)))
            if not resident:
                return idle[0]
            block, rendezvous = resident.popleft()
            if self._turn(block, rendezvous):
                idle.append(block)
            else:
                resident.append((block, rendezvous))

    def _turn(self, block: Block, rendezvous: Rendezvous) -> bool:
        """Run a block for a while. True if it has finished."""
        words = self._words
        words[Grid.CTAID_X], words[Grid.CTAID_Y], words[Grid.CTAID_Z] = block.place
        self._memory.map(block.shared)
        sweeps = 0
        while sweeps < _SWEEPS_PER_TURN:
            record: int | None = block.start
            while record and (record := self._sweep(record, block.end)):
                thread = block.thread_at(record)
                block.results[thread] = 0
                self._serve(block, thread)
                if block.states[thread] != DONE:
                    block.states[thread] = READY
            states = block.states.tolist()
            kinds = set(states)
            if kinds == {DONE}:
                return True
            if not rendezvous.release(states, kinds):
                raise Deadlock(block)
            sweeps += _SWEEPS_PER_PAUSE if PAUSED in kinds else 1
        return False


def _places(grid: Extent) -> Iterator[Extent]:
    return ((x, y, z) for z in range(grid[2]) for y in range(grid[1]) for x in range(grid[0]))
