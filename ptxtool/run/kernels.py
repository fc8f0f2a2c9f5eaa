"""Launches kernels from Python, on either device."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, Self

from ptxtool.device.image import LoadableImage, Source
from ptxtool.device.interface import Device, Extent, Geometry, Limits, checks_races, exit_status
from ptxtool.run.calling import names
from ptxtool.run.calling.arguments import Arguments
from ptxtool.run.calling.buffers import Buffer
from ptxtool.run.choice import open_device
from ptxtool.support.errors import Aborted, InputError, KernelError, UsageError, message, suggestion

Size = int | Sequence[int]


class Module:
    """A loaded image, whose variables keep their values from one launch to the next."""

    def __init__(
        self,
        image: Source,
        *,
        device: str = "auto",
        stack_size: int | None = None,
        heap_size: int = Limits().heap_size,
        race_check: bool = True,
    ) -> None:
        self._image = LoadableImage(image)
        self._symbols: dict[tuple[str, str], str] = {}  # for each kind and source name used
        self._opened: Device | None = open_device(
            device, self._image, Limits(stack_size, heap_size, checks_races(race_check))
        )
        self.device = self._opened.description

    def launch(
        self,
        kernel: str,
        *args: object,
        grid: Size = 1,
        block: Size = 1,
        shared: int = 0,
        cooperative: bool = False,
    ) -> float:
        """Run a kernel to its end, and give the seconds that it took on the device. A failure
        raises KernelError and closes the module."""
        device = self._device
        geometry = Geometry(_extent(grid), _extent(block), shared).checked()
        symbol, parameters = self._find("kernel", kernel, device.parameters)
        if not all(each.is_on(device) for each in args if isinstance(each, Buffer)):
            raise UsageError(f"an argument of '{kernel}' is a buffer of another module")
        types = names.source_name(symbol).parameters or self._image.debug_types.get(symbol, [])
        arguments = Arguments(kernel, parameters, types, args)
        arguments.copy_in(device)
        try:
            seconds = device.launch(symbol, geometry, arguments.packed, cooperative)
            if (status := exit_status(device)) is not None:
                error = Aborted if status == Aborted.status else KernelError
                raise error(f"kernel '{kernel}' called exit() or abort(), with status {status}")
        except KernelError:
            self.close()  # a GPU's context does not survive a fault, so neither device's does
            raise
        arguments.copy_out(device)
        return seconds

    def buffer(self, contents: Any) -> Buffer:
        """Memory on the device: a copy of an array, or so many bytes of zeros."""
        return Buffer(lambda: self._device, contents)

    def read(self, variable: str) -> bytes:
        return self._device.read(*self._variable(variable))

    def write(self, variable: str, value: Any) -> None:
        """Set a global or constant variable from a buffer of the same size."""
        address, size = self._variable(variable)
        data = memoryview(value).tobytes()
        if len(data) != size:
            raise ValueError(f"'{variable}' has {size} bytes, not {len(data)}")
        self._device.write(address, data)

    def close(self) -> None:
        if self._opened:
            self._opened.close()
            self._opened = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _device(self) -> Device:
        if not self._opened:
            raise UsageError("the module is closed, or one of its kernels failed; load it again")
        return self._opened

    def _variable(self, name: str) -> tuple[int, int]:
        return self._find("variable", name, self._device.variable)[1]

    def _find[Found](
        self, kind: str, name: str, look_up: Callable[[str], Found | None]
    ) -> tuple[str, Found]:
        """By its symbol, or by its name in the source."""
        if (found := look_up(self._symbols.get((kind, name), name))) is not None:
            return self._symbols.get((kind, name), name), found
        known = {s: found for s in self._image.names() if (found := look_up(s)) is not None}
        candidates = names.matches(name, known)
        if len(candidates) == 1:
            self._symbols[kind, name] = candidates[0]
            return candidates[0], known[candidates[0]]
        if candidates:
            listed = (f"{names.source_name(symbol)}, or {symbol}" for symbol in candidates)
            headline = f"'{name}' names {len(candidates)} {kind}s in {self._image.name}; choose"
            raise InputError(message(headline, *listed))
        choices = [names.source_name(symbol).name for symbol in known]
        advice = suggestion(name, choices) if choices else ""
        raise InputError(message(f"{self._image.name} has no {kind} '{name}'", advice))


def launch(
    image: Source,
    kernel: str,
    *args: object,
    grid: Size = 1,
    block: Size = 1,
    shared: int = 0,
    cooperative: bool = False,
    device: str = "auto",
    race_check: bool = True,
) -> None:
    """Load an image (a path, or its bytes) and run one kernel. Buffers are updated in place."""
    with Module(image, device=device, race_check=race_check) as module:
        module.launch(kernel, *args, grid=grid, block=block, shared=shared, cooperative=cooperative)


def _extent(size: Size) -> Extent:
    sizes = list(size) if isinstance(size, Sequence) else [size]
    if not 1 <= len(sizes) <= 3:
        raise UsageError(f"a grid or block has one to three dimensions, not {len(sizes)}")
    x, y, z = map(operator.index, [*sizes, 1, 1][:3])
    return x, y, z
