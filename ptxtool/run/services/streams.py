"""The host's C streams, by the handles that LLVM's GPU libc has for them."""

import ctypes
from itertools import count
from typing import Any

from ptxtool.support.errors import KernelError

STDIN, STDOUT, STDERR = 1, 2, 3  # in a handle's lowest bits
MAX_READ = 1 << 30

_LIBC = ctypes.CDLL(None)
_LIBC.fopen.restype = _LIBC.fgets.restype = ctypes.c_void_p
_LIBC.fread.restype = _LIBC.fwrite.restype = _LIBC.ftell.restype = ctypes.c_long


class Streams:
    def __init__(self) -> None:
        names = {STDIN: "stdin", STDOUT: "stdout", STDERR: "stderr"}
        self._open = {handle: ctypes.c_void_p.in_dll(_LIBC, name) for handle, name in names.items()}
        self._handles = count(16, 16)

    def _stream(self, handle: int) -> ctypes.c_void_p:
        """The device never has a pointer of the host's."""
        if (handle & 3 or handle) not in self._open:
            raise KernelError(f"the program used the FILE {handle:#x}, which is not open")
        return self._open[handle & 3 or handle]

    def call(self, function: str, handle: int, *arguments: Any) -> int:
        return int(getattr(_LIBC, function)(self._stream(handle), *arguments))

    def open(self, path: bytes, mode: bytes) -> int:
        if not (stream := _LIBC.fopen(path, mode)):
            return 0
        self._open[handle := next(self._handles)] = ctypes.c_void_p(stream)
        return handle

    def close(self, handle: int) -> int:
        result = self.call("fflush" if handle & 3 else "fclose", handle)
        self._open.pop(0 if handle & 3 else handle, None)
        return result

    def flush(self, handle: int = 0) -> int:
        return self.call("fflush", handle) if handle else int(_LIBC.fflush(None))

    def write(self, handle: int, data: bytes) -> int:
        written = _LIBC.fwrite(data, _size(1), _size(len(data)), self._stream(handle))
        if handle & 3:  # so that output appears as it is written
            self.flush(handle)
        return int(written)

    def read(self, handle: int, size: int) -> bytes:
        room = ctypes.create_string_buffer(min(size, MAX_READ))
        length = _LIBC.fread(room, _size(1), _size(len(room)), self._stream(handle))
        return ctypes.string_at(room, length)

    def read_line(self, handle: int, size: int) -> bytes:
        """With its NUL, or nothing."""
        room = ctypes.create_string_buffer(max(0, min(size, MAX_READ)))
        return room.value + b"\0" if _LIBC.fgets(room, len(room), self._stream(handle)) else b""

    def push_back(self, handle: int, character: int) -> int:
        return int(_LIBC.ungetc(character, self._stream(handle)))


def _size(number: int) -> ctypes.c_size_t:
    return ctypes.c_size_t(number)
