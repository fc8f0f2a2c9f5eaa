"""A module in a context: its variables, its compiled code, and the running of its kernels."""

import math
from functools import cached_property, partial
from typing import NamedTuple

from ptxtool.emulator import host
from ptxtool.emulator.abi import CODE, MAX_SHARED
from ptxtool.emulator.context import Context
from ptxtool.emulator.jit import Jit
from ptxtool.emulator.launch import Launch
from ptxtool.emulator.requests import Requests
from ptxtool.emulator.stopped import Windows
from ptxtool.emulator.symbols import Symbols
from ptxtool.emulator.translate.linkage import largest_frame
from ptxtool.emulator.uses import Uses
from ptxtool.emulator.windows import (
    DYNAMIC_SHARED,
    RESERVED_SHARED,
    RESERVED_SIZE,
    Variable,
    Window,
)
from ptxtool.formats.ptx.module import Function, PtxModule
from ptxtool.support.errors import UsageError

_CODE_OF_A_MODULE = 1 << 28
_GRID_WORKSPACE = 32  # where cooperative groups keep a grid's barrier
_RESERVED = Variable(RESERVED_SHARED, RESERVED_SIZE, "the reserved shared memory")


class _Kernel(NamedTuple):
    uses: Uses
    shared: Window
    static_shared: int


class LoadedModule:
    def __init__(self, context: Context, ptx: PtxModule, *, counts_calls: bool = False) -> None:
        """`counts_calls` charges the stack for return addresses, as a GPU's small one would be."""
        self.ptx, self._context, self._counts_calls = ptx, context, counts_calls
        self.symbols = Symbols(ptx, context.memory, CODE + context.module_count * _CODE_OF_A_MODULE)
        context.module_count += 1
        self._largest_frame = largest_frame(ptx)
        self._kernels: dict[str, _Kernel] = {}

    @cached_property
    def _jit(self) -> Jit:
        return Jit(self.symbols, self._counts_calls, bool(self._context.grid.checks_races))

    @cached_property
    def _requests(self) -> Requests:
        return Requests(self.symbols, self._context.memory, self._jit, self._context.driver)

    def _kernel(self, function: Function) -> _Kernel:
        if function.name not in self._kernels:
            uses = Uses(self.ptx, function)
            used = [each for name, each in self.symbols.shared.items() if uses.has_variable(name)]
            size = sum(each.size for each in used)
            self._kernels[function.name] = _Kernel(uses, Window([_RESERVED, *used]), size)
        return self._kernels[function.name]

    def static_shared(self, kernel: Function) -> int:
        return self._kernel(kernel).static_shared

    def run(self, launch: Launch) -> None:
        """To its end, or until it raises a Fault."""
        context, grid, kernel = self._context, self._context.grid, self._kernel(launch.kernel)
        self._describe(launch)
        self._map_shared(kernel, launch.geometry.shared)
        parameters = bytearray(launch.parameters + b"\0")
        grid.parameters, grid.parameter_size = host.address_of(parameters), len(launch.parameters)
        workspace = launch.is_cooperative and context.memory.allocate(
            _GRID_WORKSPACE, "the grid's barrier"
        )
        grid.workspace_high, grid.workspace_low = divmod(workspace, 1 << 32)
        windows = Windows(kernel.shared, self.symbols.constants)
        serve = partial(self._requests.serve, windows, launch.services)
        context.begin_launch()
        try:
            context.cores.run(serve, lambda: kernel.uses.has_independent_blocks)
            while launch.services and launch.services.serve():  # a call that needed no answer
                pass
        finally:
            if workspace:
                context.memory.free(workspace)

    def _describe(self, launch: Launch) -> None:
        grid, symbols, geometry = self._context.grid, self.symbols, launch.geometry
        grid.kernel = symbols.numbers[launch.kernel.name]
        grid.ntid_x, grid.ntid_y, grid.ntid_z = geometry.block
        grid.nctaid_x, grid.nctaid_y, grid.nctaid_z = geometry.grid
        grid.next_block, grid.block_limit = 0, math.prod(geometry.grid)
        grid.stack_size, grid.largest_frame = launch.stack_size, self._largest_frame
        grid.code, grid.function_count = symbols.code, len(symbols.functions)
        grid.entries, grid.shapes = self._jit.linkage.entries, self._jit.linkage.callees.numbers
        prompt = launch.services.prompt if launch.services else range(0)
        grid.is_served, grid.prompt, grid.prompt_size = (
            bool(launch.services),
            prompt.start,
            len(prompt),
        )
        grid.constant_spans = symbols.constants.spans

    def _map_shared(self, kernel: _Kernel, dynamic: int) -> None:
        grid = self._context.grid
        if kernel.shared.end + dynamic > MAX_SHARED:
            raise UsageError(f"no GPU gives a block {kernel.shared.end + dynamic} bytes to share")
        kernel.shared.put_at_the_end(Variable(DYNAMIC_SHARED, dynamic, "dynamic shared memory"))
        grid.shared_spans, grid.shared_size = kernel.shared.spans, kernel.shared.end + dynamic
        grid.zeroed_shared = _RESERVED.size
        grid.dynamic_shared, grid.total_shared = dynamic, kernel.static_shared + dynamic

    def close(self) -> None:
        self.symbols.free()
        if "_jit" in vars(self):
            self._jit.close()
