"""Memory that stays on the device between launches."""

import ctypes
from collections.abc import Callable
from typing import Any

from ptxtool.device.interface import Device
from ptxtool.run.calling.arrays import HostArray, address_of, contiguous, host_array
from ptxtool.support.errors import UsageError


class Buffer:
    """Made by `Module.buffer`. It lasts until it is freed, or its module is closed."""

    def __init__(self, device: Callable[[], Device], contents: Any) -> None:
        array = _array(bytes(contents) if isinstance(contents, int) else contents)
        self._device, self.size, self.element = device, array.view.nbytes, array.element
        self._address: int | None = device().allocate(contiguous(array).tobytes(), "a buffer")

    @property
    def address(self) -> int:
        """For a pointer in a structure, in a variable or in another buffer."""
        self._device()
        if self._address is None:
            raise UsageError("the buffer has been freed")
        return self._address

    def read(self, into: Any = None) -> Any:
        """Its bytes; or fill an array of the same size, and return that."""
        data = self._device().read(self.address, self.size)
        if into is None:
            return data
        view = self._same_size(into)
        if self.size:
            ctypes.memmove(address_of(view), data, self.size)
        return into

    def write(self, contents: Any) -> None:
        self._device().write(self.address, self._same_size(contents).tobytes())

    def free(self) -> None:
        self._device().free(self.address)
        self._address = None

    def is_on(self, device: Device) -> bool:
        return self._device() is device

    def _same_size(self, value: Any) -> memoryview:
        array = _array(value)
        if array.view.nbytes != self.size:
            raise ValueError(f"the buffer has {self.size} bytes, not {array.view.nbytes}")
        if self.element and array.element and array.element != self.element:
            raise TypeError(f"the buffer has {self.element} elements, not {array.element}")
        return contiguous(array)


def _array(value: Any) -> HostArray:
    if array := host_array(value):
        return array
    raise TypeError(f"expected a buffer or a tensor, got {type(value).__name__}")
