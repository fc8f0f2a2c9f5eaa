"""A block's threads, with their stacks and shared memory. It is used again for later blocks."""

from array import array
from collections.abc import Iterator

from ptxtool.run.device import MAX_STACK_SIZE, Extent
from ptxtool.run.emulator import host
from ptxtool.run.emulator.abi import CALLEE_BITS, WINDOWS, State, Thread, padded
from ptxtool.run.emulator.memory import UNDEFINED, Region

_STRIDE = int(Thread.WORDS)
_STAGGER = 64 * 67  # keeps the stacks of neighbours apart in the cache


class Block:
    def __init__(self, shape: Extent, shared: int, largest_frame: int) -> None:
        self.made_for = shape, shared, largest_frame
        self.size = size = shape[0] * shape[1] * shape[2]
        self.place: Extent = (0, 0, 0)
        self._records = host.words(size * _STRIDE)
        self.start = host.address_of(self._records)
        self.end = self.start + self._records.nbytes
        # Each of these has one word for every thread.
        self.states, self.firsts, self.seconds, self.results = (
            self.column(field)
            for field in (Thread.STATE, Thread.FIRST, Thread.SECOND, Thread.RESULT)
        )
        self._all_new = array("Q", [State.NEW] * size)
        self._shared = bytearray(shared + 3)
        self.shared = Region(WINDOWS["shared"], shared, "shared memory", memoryview(self._shared))

        # A thread's memory is a margin, its host stack, which grows down, and its local memory.
        depth = min(64 << 20, max(2 * MAX_STACK_SIZE, (512 << 20) // size))
        self._local_start = padded(2 * largest_frame + depth, 4096)
        self._stride = padded(self._local_start + MAX_STACK_SIZE, 4096) + _STAGGER
        self._stacks = memoryview(host.reserve(size * self._stride))
        base = host.address_of(self._stacks) + self._local_start
        tops = range(base, base + size * self._stride, self._stride)
        x, y, _ = shape
        for field, values in {
            Thread.INDEX: range(size),
            Thread.TID_X: (index % x for index in range(size)),
            Thread.TID_Y: (index // x % y for index in range(size)),
            Thread.TID_Z: (index // (x * y) for index in range(size)),
            Thread.STACK_TOP: tops,
            Thread.STACK_FLOOR: (top - depth for top in tops),
            Thread.LOCAL_DELTA: ((top - WINDOWS["local"]) % (1 << 64) for top in tops),
        }.items():
            self.column(field)[:] = array("Q", values)

    def begin(self, place: Extent) -> None:
        self.place = place
        self.states[:] = self._all_new
        self._shared[:] = UNDEFINED * len(self._shared)

    def column(self, field: Thread) -> memoryview:
        return self._records[field::_STRIDE]

    def word(self, thread: int, field: Thread) -> int:
        return self._records[thread * _STRIDE + field]

    def thread_at(self, record: int) -> int:
        return (record - self.start) // (8 * _STRIDE)

    def local_memory(self, thread: int) -> memoryview:
        """The part of a thread's stack that is in use."""
        start = thread * self._stride + self._local_start
        return self._stacks[start : start + self.word(thread, Thread.LOCAL_END) - WINDOWS["local"]]

    def sites(self, thread: int) -> Iterator[int]:
        """Where a thread stopped, then each call that led there."""
        if site := self.word(thread, Thread.SITE):
            yield site
        call = self.word(thread, Thread.CALL)
        while call and (caller := host.word_at(call)):
            yield host.word_at(call + 8) >> CALLEE_BITS
            call = caller
