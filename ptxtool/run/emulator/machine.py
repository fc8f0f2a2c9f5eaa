"""The emulator as a device: an image, its memory, and launches."""

import math
import re
import sys
from collections.abc import Sequence
from contextlib import suppress

from ptxtool.errors import InputError, KernelError, UsageError, message
from ptxtool.formats.ptx.declarations import Declaration
from ptxtool.formats.ptx.module import Function
from ptxtool.run.device import MAX_STACK_SIZE, Geometry, Limits
from ptxtool.run.emulator import host, reports
from ptxtool.run.emulator.abi import WINDOWS, Grid, padded
from ptxtool.run.emulator.block import Block
from ptxtool.run.emulator.jit import Jit
from ptxtool.run.emulator.memory import Memory, Region, WildAccess
from ptxtool.run.emulator.requests import ProgramExit, Requests
from ptxtool.run.emulator.scheduler import Deadlock, Scheduler
from ptxtool.run.emulator.symbols import Symbols
from ptxtool.run.emulator.translate.linkage import largest_frame, parameter_offsets
from ptxtool.run.image import LoadableImage

MAX_DYNAMIC_SHARED = 227 << 10  # the most that any GPU gives a block
_DIRECTIVE = re.compile(r"\.(maxntid|reqntid|reqnctapercluster)\s+(\d+(?:\s*,\s*\d+)*)")


class Emulator:
    description = "CPU (emulated)"

    def __init__(self, image: LoadableImage, limits: Limits) -> None:
        host.processor()  # refuse an unknown host before using its memory
        if not image.ptx:
            raise InputError(
                message(
                    f"{image.name} holds machine code only, and the emulator runs PTX",
                    "link to a .ptx or .fatbin file, with no '-real' after the architecture",
                )
            )
        self._module = image.ptx
        self._memory = memory = Memory()
        self._symbols = Symbols(image.ptx, memory)
        self._words = host.words(Grid.WORDS)
        self._local_size = limits.stack_size or MAX_STACK_SIZE
        self._largest_frame = largest_frame(image.ptx)
        self._jit = Jit(
            self._symbols, memory.tables, host.address_of(self._words), self._local_size
        )
        requests = Requests(self._symbols, memory, self._jit, limits.heap_size)
        self._scheduler = Scheduler(memory, self._words, self._jit.sweep, requests.serve)

    def allocate(self, data: bytes, label: str) -> int:
        address = self._memory.allocate(len(data), label)
        self.write(address, data)
        return address

    def free(self, address: int) -> None:
        self._memory.free(address)

    def read(self, address: int, size: int) -> bytes:
        return bytes(self._view(address, size))

    def write(self, address: int, data: bytes) -> None:
        self._view(address, len(data))[:] = data

    def _view(self, address: int, size: int) -> memoryview:
        try:
            return self._memory.view(address, size)
        except WildAccess:
            raise InputError(f"cannot reach {self._memory.describe(address)}") from None

    def variable(self, name: str) -> tuple[int, int] | None:
        return self._symbols.variable(name)

    def parameters(self, kernel: str) -> Sequence[Declaration] | None:
        function = self._module.functions.get(kernel)
        return function.parameters if function and function.is_kernel and function.body else None

    def launch(self, kernel: str, geometry: Geometry, arguments: Sequence[bytes]) -> None:
        function = self._module.functions[kernel]
        _check_geometry(function, geometry)
        self._map_parameters(function, arguments)
        shared = self._symbols.shared_size(geometry.shared)
        words = self._words
        words[Grid.KERNEL] = self._symbols.numbers[kernel]
        words[Grid.NTID_X], words[Grid.NTID_Y], words[Grid.NTID_Z] = geometry.block
        words[Grid.NCTAID_X], words[Grid.NCTAID_Y], words[Grid.NCTAID_Z] = geometry.grid
        words[Grid.DYNAMIC_SHARED], words[Grid.TOTAL_SHARED] = geometry.shared, shared
        sys.stdout.flush()
        try:
            with suppress(ProgramExit):
                self._scheduler.run(
                    geometry,
                    lambda: Block(geometry.block, shared, self._local_size, self._largest_frame),
                )
        except Deadlock as deadlock:
            raise KernelError(reports.deadlock(self._module, deadlock.block)) from None

    def _map_parameters(self, kernel: Function, arguments: Sequence[bytes]) -> None:
        data = b""
        for offset, argument in zip(parameter_offsets(kernel), arguments, strict=True):
            data = data.ljust(offset, b"\0") + argument
        space = memoryview(bytearray(data.ljust(padded(len(data) + 1, 16), b"\0")))
        region = Region(WINDOWS["param"], len(data), "the kernel's parameters", space)
        self._memory.map(region, writable=False)

    def close(self) -> None:
        self._jit.close()


def _check_geometry(kernel: Function, geometry: Geometry) -> None:
    """Refuse the launches that a GPU refuses."""
    if geometry.shared > MAX_DYNAMIC_SHARED:
        raise UsageError(f"a block has at most {MAX_DYNAMIC_SHARED >> 10} KiB of shared memory")
    for directive, sizes in _DIRECTIVE.findall(kernel.directives):
        extent = (*map(int, sizes.split(",")), 1, 1)[:3]
        if directive == "maxntid" and geometry.threads > math.prod(extent):
            raise UsageError(f"'{kernel.name}' allows at most {math.prod(extent)} threads a block")
        if directive == "reqntid" and geometry.block != extent:
            raise UsageError(f"'{kernel.name}' requires blocks of {extent} threads")
        if directive == "reqnctapercluster" and math.prod(extent) > 1:
            raise InputError(f"'{kernel.name}' needs clusters, which the emulator does not have")
