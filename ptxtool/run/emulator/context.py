"""One address space with its heap, in which any number of modules run, a launch at a time."""

from collections.abc import Callable
from contextlib import suppress

from ptxtool.run.device import Extent, Limits
from ptxtool.run.emulator import host
from ptxtool.run.emulator.block import Block
from ptxtool.run.emulator.driver import Driver, write_to_descriptor
from ptxtool.run.emulator.memory import Memory

_SPARE_BLOCKS = 8


class Context:
    def __init__(
        self,
        heap_size: int = Limits().heap_size,
        write: Callable[[int, bytes], None] = write_to_descriptor,
    ) -> None:
        host.processor()  # refuse an unknown host before using its memory
        self.memory = Memory()
        self.driver = Driver(self.memory, heap_size, write)
        self.module_count = 0
        self._spare: dict[tuple[Extent, int, int], Block] = {}

    def take_block(self, shape: Extent, shared: int, largest_frame: int) -> Block:
        """Making one costs more than a short launch."""
        with suppress(KeyError):
            return self._spare.pop((shape, shared, largest_frame))
        return Block(shape, shared, largest_frame)

    def keep_block(self, block: Block) -> None:
        self._spare[block.made_for] = block
        if len(self._spare) > _SPARE_BLOCKS:
            del self._spare[next(iter(self._spare))]
