"""The host's raw memory."""

import ctypes
import mmap
import os
import sys
from contextlib import suppress
from typing import Any

from ptxtool.support.errors import InputError

_CLOSE_ON_EXEC = 1
_MAP_NORESERVE = 0x4000
RESERVING = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _MAP_NORESERVE


def require_known() -> None:
    if sys.platform != "linux" or os.uname().machine not in ("x86_64", "aarch64"):
        raise InputError("the emulator needs Linux, on x86-64 or AArch64")


def reserve(size: int, *, is_dense: bool = False) -> mmap.mmap:
    """Zeroed memory that costs nothing until it is touched."""
    memory = mmap.mmap(-1, size, flags=RESERVING)
    with suppress(OSError):  # a kernel may have no huge pages
        memory.madvise(mmap.MADV_HUGEPAGE if is_dense else mmap.MADV_NOHUGEPAGE)
    return memory


def memory_file() -> int:
    """From the C library, since portable builds of Python lack `os.memfd_create`."""
    if (file := ctypes.CDLL(None, use_errno=True).memfd_create(b"ptxtool", _CLOSE_ON_EXEC)) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return int(file)


def shareable(size: int) -> tuple[memoryview, int]:
    """Zeroed memory, and the descriptor of the file that holds it."""
    file = memory_file()
    os.ftruncate(file, size)
    return memoryview(mmap.mmap(file, size)), file


def address_of(buffer: Any) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))


def words(count: int) -> memoryview:
    return memoryview(bytearray(8 * count)).cast("Q")


def word_at(address: int) -> int:
    return ctypes.c_uint64.from_address(address).value


def bytes_at(address: int, size: int) -> memoryview:
    return memoryview((ctypes.c_char * size).from_address(address)).cast("B")
