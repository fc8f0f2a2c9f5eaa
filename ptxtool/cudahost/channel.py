"""One thread of the program, which carries out orders while it waits. forward.c is its side."""

import fcntl
import os
import struct
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from typing import Any

from ptxtool.cudahost.status import require
from ptxtool.emulator.driver import write_to_descriptor

_RETURN, _READ, _WRITE, _CALL = range(4)
_ORDER, _WORD = struct.Struct("<5Q"), struct.Struct("<Q")
_PIPE_SIZE = 1 << 20
_READS_AT_ONCE = 64  # their orders have to fit in the pipe
Tool = IntEnum(
    "Tool", "STRLEN MALLOC MAP MUNMAP PRINT MERGE START_HELPER DRIVER_FUNCTIONS", start=0
)


class Gone(Exception):
    """The thread has ended, or its process has."""


class Channel:
    def __init__(self, pid: int, to_it: int, from_it: int, tools: int) -> None:
        """The descriptors are the program's."""
        self._out = os.open(f"/proc/{pid}/fd/{to_it}", os.O_WRONLY)
        self._in = os.open(f"/proc/{pid}/fd/{from_it}", os.O_RDONLY)
        self.pid, self._is_wide = pid, False
        self.tools = self.unpack(f"{len(Tool)}Q", tools)
        self.answer(0)

    def close(self) -> None:
        os.close(self._out)
        os.close(self._in)

    def next_call(self) -> tuple[int, bytes]:
        """Its number, and its arguments."""
        number, size = struct.unpack("<2Q", self._receive(16))
        return number, self._receive(size - 16)

    def answer(self, value: int) -> None:
        self._send(_ORDER.pack(_RETURN, value % (1 << 64), 0, 0, 0))

    def call(self, function: int, *arguments: int) -> int:
        self._send(_ORDER.pack(_CALL, function, *(*arguments, 0, 0, 0)[:3]))
        return self._result()

    def use(self, tool: Tool, *arguments: int) -> int:
        return self.call(self.tools[tool], *arguments)

    def read_into(self, address: int, buffer: memoryview) -> None:
        self._widen_for(buffer)
        self._send(_ORDER.pack(_READ, address, len(buffer), 0, 0))
        self._receive_into(buffer)
        require(self._result())

    def read(self, address: int, size: int) -> bytes:
        self.read_into(address, buffer := memoryview(bytearray(size)))
        return bytes(buffer)

    def gather(self, pieces: Sequence[tuple[int, int]]) -> list[bytes]:
        """Each is an address and a size."""
        found = []
        for start in range(0, len(pieces), _READS_AT_ONCE):
            some = pieces[start : start + _READS_AT_ONCE]
            self._send(b"".join(_ORDER.pack(_READ, *each, 0, 0) for each in some))
            found += [self._receive(size + _WORD.size) for _, size in some]
        require(all(each[-_WORD.size] for each in found))
        return [each[: -_WORD.size] for each in found]

    def unpack(self, layout: str, address: int) -> tuple[Any, ...]:
        return struct.unpack(layout, self.read(address, struct.calcsize(layout)))

    def string(self, address: int) -> bytes:
        self.read(address, 1)  # a bad address is an error, and no crash
        return self.read(address, self.use(Tool.STRLEN, address))

    def write(self, address: int, data: bytes | memoryview) -> None:
        order = _ORDER.pack(_WRITE, address, len(data), 0, 0)
        if len(data) < 1024:
            self._send(order + data)
        else:
            self._widen_for(data)
            self._send(order)
            self._send(data)
        require(self._result())

    def copy_of(self, data: bytes) -> int:
        """In a block from the program's malloc."""
        self.write(address := self.use(Tool.MALLOC, len(data)), data)
        return address

    def _widen_for(self, data: bytes | memoryview) -> None:
        """Only when it pays, since a user's pipes have a small quota."""
        if len(data) > _PIPE_SIZE and not self._is_wide:
            self._is_wide = True
            for pipe in self._in, self._out:
                with suppress(OSError):
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_SIZE)

    def _result(self) -> int:
        return int.from_bytes(self._receive(_WORD.size), "little")

    def _send(self, data: bytes | memoryview) -> None:
        try:
            write_to_descriptor(self._out, data)
        except BrokenPipeError:
            raise Gone from None

    def _receive(self, size: int) -> bytes:
        self._receive_into(buffer := memoryview(bytearray(size)))
        return bytes(buffer)

    def _receive_into(self, buffer: memoryview) -> None:
        while buffer:
            if not (done := os.readv(self._in, [buffer])):
                raise Gone
            buffer = buffer[done:]
