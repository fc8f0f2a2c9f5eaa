"""The emulator as a device: a context with one module, whose launches are waited for."""

import sys
import time
from collections.abc import Sequence

from ptxtool.device.image import LoadableImage
from ptxtool.device.interface import Geometry, Limits, Services
from ptxtool.emulator.context import Context
from ptxtool.emulator.launch import (
    Launch,
    check_cooperation,
    check_geometry,
    check_registers,
    check_shared,
    packed,
)
from ptxtool.emulator.loaded import LoadedModule
from ptxtool.emulator.memory import WildAccess
from ptxtool.formats.cubin.stack import MAX_STACK_SIZE
from ptxtool.formats.ptx.declarations import Declaration
from ptxtool.support.errors import InputError, message

_ALWAYS_FIT = 128  # threads in a block, whatever their registers


class Emulator:
    description = "CPU (emulated)"

    def __init__(self, image: LoadableImage, limits: Limits) -> None:
        context = Context(limits)
        if not image.ptx:
            raise InputError(
                message(
                    f"{image.name} holds machine code only, and the emulator runs PTX",
                    "link to a .ptx or .fatbin file, with no '-real' after the architecture",
                )
            )
        self._memory, self._module = context.memory, LoadedModule(context, image.ptx)
        self._image, self._driver = image, context.driver
        self.services: Services | None = None
        self._stack_size = limits.stack_size or MAX_STACK_SIZE

    def allocate(self, data: bytes, label: str) -> int:
        address = self._memory.allocate(len(data), label)
        self.write(address, data)
        return address

    def free(self, address: int) -> None:
        self._memory.free(address)

    def share(self, size: int) -> tuple[int, memoryview]:
        address = self._memory.allocate(size, "the ports to the host")
        return address, self._memory.view(address, size)

    def allocate_meanwhile(self, size: int) -> int:
        return self._driver.allocate(size)

    def free_meanwhile(self, address: int) -> None:
        self._driver.release(self._memory, address)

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
        return self._module.symbols.variable(name)

    def parameters(self, kernel: str) -> Sequence[Declaration] | None:
        function = self._module.ptx.functions.get(kernel)
        return function.parameters if function and function.is_kernel and function.body else None

    def launch(
        self, kernel: str, geometry: Geometry, arguments: Sequence[bytes], cooperative: bool = False
    ) -> float:
        module, image = self._module, self._image
        function = module.ptx.functions[kernel]
        check_geometry(function, geometry)
        check_shared(kernel, image.architecture, module.static_shared(function), geometry.shared)
        if geometry.threads > _ALWAYS_FIT and kernel in image.figures:
            check_registers(image.figures[kernel], image.architecture, geometry.threads)
        if cooperative:
            check_cooperation(geometry)
        sys.stdout.flush()
        data, start = packed(function, arguments), time.perf_counter()
        module.run(Launch(function, geometry, data, self._stack_size, cooperative, self.services))
        return time.perf_counter() - start

    def close(self) -> None:
        self._module.close()
