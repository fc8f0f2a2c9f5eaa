"""A module in a context: its variables, its compiled code, and the running of its kernels."""

from functools import cached_property, partial

from ptxtool.formats.ptx.module import PtxModule
from ptxtool.run.emulator import host, reports
from ptxtool.run.emulator.abi import CODE, WINDOWS, Grid, padded
from ptxtool.run.emulator.context import Context
from ptxtool.run.emulator.faults import Cause, Fault
from ptxtool.run.emulator.jit import Jit
from ptxtool.run.emulator.launch import Launch
from ptxtool.run.emulator.memory import Region
from ptxtool.run.emulator.requests import Requests
from ptxtool.run.emulator.scheduler import Deadlock, Scheduler
from ptxtool.run.emulator.symbols import Symbols
from ptxtool.run.emulator.translate.linkage import largest_frame

_CODE_OF_A_MODULE = 1 << 28
_GRID_WORKSPACE = 32  # where cooperative groups keep a grid's barrier


class LoadedModule:
    def __init__(self, context: Context, ptx: PtxModule, *, counts_calls: bool = False) -> None:
        """`counts_calls` charges the stack for return addresses, as a GPU's small one would be."""
        self.ptx, self._context, self._counts_calls = ptx, context, counts_calls
        self.symbols = Symbols(ptx, context.memory, CODE + context.module_count * _CODE_OF_A_MODULE)
        context.module_count += 1
        self._words = host.words(Grid.WORDS)
        self._largest_frame = largest_frame(ptx)

    @cached_property
    def _jit(self) -> Jit:
        grid = host.address_of(self._words)
        return Jit(self.symbols, self._context.memory.tables, grid, self._counts_calls)

    @cached_property
    def _scheduler(self) -> Scheduler:
        memory = self._context.memory
        requests = Requests(self.symbols, memory, self._jit, self._context.driver)
        return Scheduler(memory, self._words, self._jit.sweep, requests.serve)

    def run(self, launch: Launch) -> None:
        """To its end, or until it raises a Fault."""
        context, words, geometry = self._context, self._words, launch.geometry
        shared = self.symbols.shared_size(geometry.shared)
        words[Grid.KERNEL] = self.symbols.numbers[launch.kernel.name]
        words[Grid.NTID_X], words[Grid.NTID_Y], words[Grid.NTID_Z] = geometry.block
        words[Grid.NCTAID_X], words[Grid.NCTAID_Y], words[Grid.NCTAID_Z] = geometry.grid
        words[Grid.DYNAMIC_SHARED], words[Grid.TOTAL_SHARED] = geometry.shared, shared
        words[Grid.STACK_SIZE] = launch.stack_size
        workspace = launch.is_cooperative and context.memory.allocate(
            _GRID_WORKSPACE, "the grid's barrier"
        )
        words[Grid.WORKSPACE_HIGH], words[Grid.WORKSPACE_LOW] = divmod(workspace, 1 << 32)
        self._map_windows(launch.parameters)
        new_block = partial(context.take_block, geometry.block, shared, self._largest_frame)
        try:
            context.keep_block(self._scheduler.run(geometry, new_block))
        except Deadlock as deadlock:
            raise Fault(reports.deadlock(self.ptx, deadlock.block), Cause.DEADLOCK) from None
        finally:
            if workspace:
                context.memory.free(workspace)

    def _map_windows(self, data: bytes) -> None:
        space = memoryview(bytearray(data.ljust(padded(len(data) + 1, 16), b"\0")))
        parameters = Region(WINDOWS["param"], len(data), "the kernel's parameters", space)
        for region in parameters, self.symbols.constants._replace(start=WINDOWS["const"]):
            self._context.memory.map(region, writable=False)

    def close(self) -> None:
        self.symbols.free()
        if "_jit" in vars(self):
            self._jit.close()
