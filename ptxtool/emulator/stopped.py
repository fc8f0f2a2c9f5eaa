"""A thread that has stopped: who and where it is, and memory as it sees that."""

from collections.abc import Iterator
from typing import NamedTuple

from ptxtool.device.interface import Extent
from ptxtool.emulator import abi, host
from ptxtool.emulator.abi import Block, Grid, Thread
from ptxtool.emulator.memory import Addresses, Memory, Region
from ptxtool.emulator.windows import Window

_BELOW = 1 << 31  # an address this close under a window has most likely been moved out of it


class Windows(NamedTuple):
    shared: Window
    constants: Window


class Stopped(Addresses):
    def __init__(self, record: int, memory: Memory, windows: Windows) -> None:
        self.thread = Thread.from_address(record)
        self.block = Block.from_address(self.thread.block)
        self.grid = Grid.from_address(self.block.grid)
        self._memory, self._windows = memory, windows

    def peers(self) -> list[Stopped]:
        """All the threads of its block."""
        grid, block = self.grid, self.block
        indices = range(grid.ntid_x * grid.ntid_y * grid.ntid_z)
        records = (block.threads + index * block.thread_size for index in indices)
        return [Stopped(each, self._memory, self._windows) for each in records]

    def thread_id(self, index: int) -> Extent:
        return _place(index, self.grid.ntid_x, self.grid.ntid_y)

    def block_id(self, number: int) -> Extent:
        return _place(number, self.grid.nctaid_x, self.grid.nctaid_y)

    def sites(self) -> Iterator[int]:
        """Where it stopped, then each call that led there."""
        if self.thread.site:
            yield self.thread.site
        call = self.thread.call
        while call and (caller := host.word_at(call)):
            yield host.word_at(call + 8) >> abi.CALLEE_BITS
            call = caller

    def region_near(self, address: int) -> Region | None:
        thread, grid = self.thread, self.grid
        if address < abi.GLOBAL_END - _BELOW:
            return self._memory.region_near(address)
        for start, window, base in (
            (abi.SHARED, self._windows.shared, self.block.shared),
            (abi.CONST, self._windows.constants, 0),
        ):
            if variable := window.near(address - start):
                data = host.bytes_at(base + window.position(variable.address), variable.size)
                return Region(start + variable.address, variable.size, variable.label, data)
        for start, base, size, label in (
            (abi.PARAM, grid.parameters, grid.parameter_size, "the kernel's parameters"),
            (abi.LOCAL, thread.local, thread.local_top, "the thread's stack"),
        ):
            if abs(address - start) < _BELOW:
                return Region(start, size, label, host.bytes_at(base, size))
        return None


def _place(index: int, width: int, height: int) -> Extent:
    return index % width, index // width % height, index // width // height
