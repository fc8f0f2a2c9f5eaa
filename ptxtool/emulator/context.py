"""One address space with its heap, in which any number of modules run, a launch at a time."""

import weakref
from collections.abc import Callable

from ptxtool.device.interface import Limits
from ptxtool.emulator import host
from ptxtool.emulator.abi import LAST_TIME, LEASE_BITS, Grid
from ptxtool.emulator.cores import Cores
from ptxtool.emulator.driver import Driver, write_to_descriptor
from ptxtool.emulator.memory import Memory

_FIRST_TIME = 1 << LEASE_BITS


class Context:
    def __init__(
        self, limits: Limits, write: Callable[[int, bytes], None] = write_to_descriptor
    ) -> None:
        host.require_known()
        self.memory = Memory()
        self.driver = Driver(self.memory, limits.heap_size, write)
        self.module_count = 0
        self.grid = Grid(
            slots=self.memory.slots, checks_races=limits.checks_races, time=_FIRST_TIME
        )
        if limits.checks_races:
            self._make_tables()
        self.cores = Cores(self.grid)
        weakref.finalize(self, self.cores.close).atexit = False

    def _make_tables(self) -> None:
        """With a block's number for each lease, and a time for each block."""
        self._tables = [host.reserve(size * (LAST_TIME >> LEASE_BITS)) for size in (4, 8)]
        self.grid.owners, self.grid.signalled = map(host.address_of, self._tables)

    def begin_launch(self) -> None:
        """What earlier launches stamped is in order with all that follows, so it can stay."""
        if self.grid.time > LAST_TIME // 2:
            self.memory.forget_accesses()
            self.cores.close()
            self._make_tables()
            self.grid.time = _FIRST_TIME
        self.grid.since = self.grid.time
