"""Runs a grid's blocks in order. Once that has taken a while, more of the host's cores join in,
if no result can depend on it."""

import ctypes
import os
import threading
from collections.abc import Callable
from typing import Any

from ptxtool.emulator.abi import Block, Core, Grid, Outcome
from ptxtool.emulator.native import native

Serve = Callable[[Core, Outcome], None]  # it raises an error, or lets the core go on


class Cores:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._cores: list[Any] = []
        self._helpers: list[threading.Thread] = []
        self._failures: list[tuple[int, Exception]] = []  # each with its block's number
        self._lock = threading.Lock()

    def run(self, serve: Serve, may_share: Callable[[], bool]) -> None:
        """Of several failures, it raises that of the first block."""
        try:
            self._work(self._core(0), serve, may_share)
            for helper in self._helpers:
                helper.join()
        finally:
            self._grid.block_limit = 0
            while self._helpers:
                self._helpers.pop().join()
            for core in self._cores:
                native().library.reset_core(core)
            self._grid.is_parallel = False
            failures, self._failures = self._failures, []
        if failures:
            raise min(failures, key=lambda each: each[0])[1]

    def close(self) -> None:
        while self._cores:
            native().library.free_core(self._cores.pop())

    def _core(self, index: int) -> Any:
        if index == len(self._cores):
            self._cores.append(native().library.new_core(ctypes.byref(self._grid)))
        return self._cores[index]

    def _work(self, pointer: Any, serve: Serve, may_share: Callable[[], bool]) -> None:
        grid, core, advance = self._grid, pointer.contents, native().library.advance
        while outcome := advance(pointer):
            if outcome != Outcome.BREATH:
                with self._lock:
                    try:
                        serve(core, outcome)
                    except Exception as error:
                        number = Block.from_address(core.block).number if core.block else 0
                        self._failures.append((number, error))
                        grid.block_limit = min(grid.block_limit, number)
                        return
            elif not grid.is_parallel and grid.next_block < grid.block_limit and may_share():
                self._share(serve)

    def _share(self, serve: Serve) -> None:
        grid = self._grid
        for index in range(
            min(len(os.sched_getaffinity(0)) - 1, grid.block_limit - grid.next_block)
        ):
            grid.is_parallel = True
            arguments = self._core(index + 1), serve, lambda: False
            helper = threading.Thread(target=self._work, args=arguments)
            helper.start()
            self._helpers.append(helper)
