"""The functions that the CUDA driver provides to device code."""

import os
from collections.abc import Callable

from ptxtool.emulator.memory import Addresses, Memory
from ptxtool.emulator.printf import render
from ptxtool.support.errors import KernelError


class Misuse(KernelError):
    """Device code asked for something that makes no sense."""


class FailedAssertion(Exception):
    pass


def write_to_descriptor(descriptor: int, text: bytes | memoryview) -> None:
    """As a GPU's driver does, whatever sys.stdout has become."""
    while text:
        text = text[os.write(descriptor, text) :]


class Driver:
    def __init__(self, memory: Memory, heap_size: int, write: Callable[[int, bytes], None]) -> None:
        self._memory, self._write = memory, write
        self.heap_size, self._heap_used = heap_size, 0
        self._heap: dict[int, int] = {}
        self.has_allocated = False
        self.stderr_formats: set[int] = set()
        # Each gets memory as its caller sees that, then arguments of these widths in bits.
        self.functions: dict[str, tuple[Callable[..., int], tuple[int, ...]]] = {
            "vprintf": (self._vprintf, (64, 64)),
            "malloc": (lambda _, size: self.allocate(size), (64,)),
            "__cuda_syscall_aligned_malloc": (
                lambda _, size, _align: self.allocate(size),
                (64, 64),
            ),
            "free": (self.release, (64,)),
            "__assertfail": (self._assertfail, (64, 64, 32, 64)),
        }

    def _vprintf(self, seen: Addresses, format: int, arguments: int) -> int:
        if not format:
            return -1
        try:
            text, count = render(seen, format, arguments)
        except ValueError as error:
            raise Misuse(str(error)) from None
        self._write(2 if format in self.stderr_formats else 1, text)
        return count

    def allocate(self, size: int) -> int:
        self.has_allocated = True
        if _cost(size) > self.heap_size - self._heap_used:
            return 0
        try:
            address = self._memory.allocate(size, "a block from malloc")
        except MemoryError, OSError:
            return 0
        self._memory.poison(address, size)
        self._heap[address] = _cost(size)
        self._heap_used += _cost(size)
        return address

    def release(self, seen: Addresses, address: int) -> int:
        if address in self._heap:
            self._heap_used -= self._heap.pop(address)
            self._memory.free(address)
        elif address:
            raise Misuse(f"invalid free of {address:#x}: {seen.describe(address)}")
        return 0

    def _assertfail(
        self, seen: Addresses, assertion: int, file: int, line: int, function: int
    ) -> int:
        text, path, name = (
            seen.string(each).decode(errors="replace") if each else "?"
            for each in (assertion, file, function)
        )
        raise FailedAssertion(f"{path}:{line}: {name}: Assertion `{text}` failed")


def _cost(size: int) -> int:
    return max(size, 16)
