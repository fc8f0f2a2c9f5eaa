"""What a GPU and the emulator each do for a loader."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from ptxtool.formats.ptx.declarations import Declaration
from ptxtool.support.errors import UsageError

EXIT_VARIABLE = "__ptxtool_exit"  # {state, status}: our runtime's exit() and abort() set both
MAX_BLOCK_THREADS = 1024
_MAX_GRID = (2**31 - 1, 65535, 65535)
_MAX_BLOCK = (1024, 1024, 64)

Extent = tuple[int, int, int]


class Limits(NamedTuple):
    stack_size: int | None = None  # of each thread; None lets the device choose
    heap_size: int = 256 << 20
    checks_races: bool = True  # on the emulator


def checks_races(wanted: bool = True) -> bool:
    """The variable is for runs whose command line or script is not at hand."""
    return wanted and os.environ.get("PTXTOOL_NO_RACE_CHECK", "0") in ("", "0")


class Geometry(NamedTuple):
    grid: Extent = (1, 1, 1)
    block: Extent = (1, 1, 1)
    shared: int = 0  # bytes of dynamic shared memory

    @property
    def threads(self) -> int:
        return self.block[0] * self.block[1] * self.block[2]

    def checked(self) -> "Geometry":
        for name, extent, most in ("grid", self.grid, _MAX_GRID), ("block", self.block, _MAX_BLOCK):
            if not all(1 <= size <= limit for size, limit in zip(extent, most, strict=True)):
                raise UsageError(f"a {name} is from (1, 1, 1) to {most} in size, not {extent}")
        if self.threads > MAX_BLOCK_THREADS:
            raise UsageError(f"a block has at most {MAX_BLOCK_THREADS} threads, not {self.threads}")
        if self.shared < 0:
            raise UsageError(f"the size of shared memory cannot be {self.shared}")
        return self


class Services(NamedTuple):
    """What the host does for a running kernel."""

    serve: Callable[[], int]  # takes a step in each call that is due; 0 if none was
    prompt: range  # a thread that polls these addresses is alone in its call


class Exit(Exception):
    """A service ends the program, with this status, whatever its other threads are doing."""


class Device(Protocol):
    """One image, loaded."""

    description: str
    services: Services | None  # served during each launch

    def allocate(self, data: bytes, label: str) -> int:
        """Copy data to new global memory. The label names it in a report of a wild access."""

    def free(self, address: int) -> None: ...

    def share(self, size: int) -> tuple[int, memoryview]:
        """Zeroed memory that the host can use while a kernel does: its address, and a view."""

    def allocate_meanwhile(self, size: int) -> int:
        """For a running kernel. 0 if there is no room."""

    def free_meanwhile(self, address: int) -> None: ...

    def read(self, address: int, size: int) -> bytes: ...

    def write(self, address: int, data: bytes) -> None: ...

    def variable(self, name: str) -> tuple[int, int] | None:
        """Its address and size, if the image has it."""

    def parameters(self, kernel: str) -> Sequence[Declaration] | None:
        """None if the image has no such kernel."""

    def launch(
        self, kernel: str, geometry: Geometry, arguments: Sequence[bytes], cooperative: bool = False
    ) -> float:
        """Run a kernel to its end, or raise KernelError. Gives the seconds that it took."""

    def close(self) -> None: ...


def exit_status(device: Device) -> int | None:
    """The status that device code gave to exit() or abort(), if it has called one."""
    variable = device.variable(EXIT_VARIABLE)
    record = device.read(variable[0], 8) if variable else bytes(8)
    return int.from_bytes(record[4:], "little", signed=True) if any(record[:4]) else None
