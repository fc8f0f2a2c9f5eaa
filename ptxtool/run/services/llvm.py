"""Answers the calls of LLVM's GPU libc. A handler sends and receives just as its client does."""

import ctypes
import struct
from collections.abc import Callable, Iterable
from functools import partial

from ptxtool.device import printf
from ptxtool.device.interface import Device, Exit
from ptxtool.run.services.ports import Port, Waiting
from ptxtool.run.services.streams import STDERR, STDOUT, Streams
from ptxtool.support.errors import Aborted, InputError, KernelError, message

_OPCODES = """NOOP EXIT WRITE_TO_STDOUT WRITE_TO_STDERR WRITE_TO_STREAM WRITE_TO_STDOUT_NEWLINE
    READ_FROM_STREAM READ_FGETS OPEN_FILE CLOSE_FILE MALLOC FREE HOST_CALL ABORT FEOF FERROR
    CLEARERR FSEEK FTELL FFLUSH UNGETC PRINTF_TO_STDOUT PRINTF_TO_STDERR PRINTF_TO_STREAM
    PRINTF_TO_STDOUT_PACKED PRINTF_TO_STDERR_PACKED PRINTF_TO_STREAM_PACKED REMOVE"""
_FOR_TESTS = "TEST_INCREMENT TEST_INTERFACE TEST_STREAM"  # its own, of the protocol
_REFUSED = {"HOST_CALL": "call a function", "SYSTEM": "run a command"}

Handler = Callable[[Port], Waiting[None]]


def _numbered(first: int, names: str) -> dict[int, str]:
    return dict(enumerate(names.split(), first))


OPCODES = {
    19: _numbered(0, _OPCODES) | _numbered(0x8000, f"NOOP {_FOR_TESTS}"),
    22: _numbered(0x63000000, f"{_OPCODES} RENAME SYSTEM") | _numbered(0x63008000, _FOR_TESTS),
}


def _words(data: bytes) -> tuple[int, ...]:
    return struct.unpack("<8q", data)


def _packed(numbers: Iterable[int]) -> list[bytes]:
    return [(number % (1 << 64)).to_bytes(8, "little") for number in numbers]


def _string(data: bytes) -> bytes:
    return data.partition(b"\0")[0]


class LlvmLibc:
    def __init__(self, version: int, device: Device) -> None:
        self._version = version
        self._streams = streams = Streams()
        libc = ctypes.CDLL(None)
        # Each of these turns a lane's words into one result.
        answers: dict[str, Callable[..., int | None]] = {
            "CLOSE_FILE": lambda file, *_: streams.close(file),
            "MALLOC": lambda size, *_: device.allocate_meanwhile(size % (1 << 64)),
            "FREE": lambda address, *_: device.free_meanwhile(address),
            "FEOF": lambda file, *_: streams.call("feof", file),
            "FERROR": lambda file, *_: streams.call("ferror", file),
            "CLEARERR": lambda file, *_: streams.call("clearerr", file),
            "FSEEK": lambda file, to, whence, *_: streams.call(
                "fseek", file, ctypes.c_long(to), whence
            ),
            "FTELL": lambda file, *_: streams.call("ftell", file),
            "FFLUSH": lambda file, *_: streams.flush(file),
            "UNGETC": lambda character, file, *_: streams.push_back(file, character),
            "TEST_INCREMENT": lambda number, *_: number + 1,
            "NOOP": lambda number, *_: number,
        }
        self._handlers: dict[str, Handler] = {
            **{name: partial(_answer, answer) for name, answer in answers.items()},
            **{
                f"{verb}_TO_{name}": partial(handler, stream)
                for verb, handler in (("WRITE", self._write), ("PRINTF", self._print))
                for name, stream in (("STDOUT", STDOUT), ("STDERR", STDERR), ("STREAM", None))
            },
            "WRITE_TO_STDOUT_NEWLINE": partial(self._write, STDOUT, ending=b"\n"),
            "READ_FROM_STREAM": self._read,
            "READ_FGETS": self._read_line,
            "OPEN_FILE": self._open,
            "REMOVE": partial(_on_paths, libc.remove, 1),
            "RENAME": partial(_on_paths, libc.rename, 2),
            "EXIT": partial(_end, aborts=False),
            "ABORT": partial(_end, aborts=True),
            "TEST_INTERFACE": _test_interface,
            "TEST_STREAM": _echo,
        }

    def answer(self, port: Port) -> Waiting[None]:
        opcode = port.opcode & 0xFFFF if self._version == 19 else port.opcode
        name = OPCODES[self._version].get(opcode, "")
        if name in _REFUSED:
            headline = f"the program asked to {_REFUSED[name]} on the host ({name})"
            raise KernelError(message(headline, "ptxtool run never does that"))
        if name not in self._handlers:
            headline = f"the program made a call with the unknown opcode {opcode:#x}"
            raise InputError(message(headline, f"it has the client of LLVM {self._version}'s libc"))
        return self._handlers[name](port)

    def close(self) -> None:
        self._streams.flush()

    def _targets(self, stream: int | None, port: Port) -> Waiting[list[int]]:
        if stream:
            return [stream] * 32
        return [_words(each)[0] for each in (yield from port.receive())]

    def _write(self, stream: int | None, port: Port, ending: bytes = b"") -> Waiting[None]:
        targets = yield from self._targets(stream, port)
        texts = [each + ending for each in (yield from port.receive_all())]
        yield from port.send(_packed(map(self._streams.write, targets, texts)))

    def _read(self, port: Port) -> Waiting[None]:
        asked = map(_words, (yield from port.receive()))
        texts = [self._streams.read(file, size % (1 << 64)) for size, file, *_ in asked]
        yield from port.send_all(texts)
        yield from port.send(_packed(map(len, texts)))

    def _read_line(self, port: Port) -> Waiting[None]:
        asked = map(_words, (yield from port.receive()))
        yield from port.send_all([self._streams.read_line(file, size) for size, file, *_ in asked])

    def _open(self, port: Port) -> Waiting[None]:
        paths = yield from port.receive_all()
        modes = yield from port.receive()
        yield from port.send(_packed(map(self._streams.open, paths, modes)))

    def _print(self, stream: int | None, port: Port) -> Waiting[None]:
        """The host tells how many bytes of arguments it needs, and then asks for each string."""
        targets = yield from self._targets(stream, port)
        calls = [_Printf(_string(format)) for format in (yield from port.receive_all())]
        yield from port.send(_packed(call.size() for call in calls))
        for call, arguments in zip(calls, (yield from port.receive_all()), strict=True):
            call.take(arguments)
        while any(wanted := [call.next_string() for call in calls]):
            yield from port.send([bytes(8) + address for address in _packed(wanted)])
            for call, address, text in zip(
                calls, wanted, (yield from port.receive_all()), strict=True
            ):
                call.strings[address] = _string(text)
        texts = [call.text() for call in calls]
        written = zip(map(self._streams.write, targets, texts), texts, strict=True)
        counts = [count if count == len(text) else -1 for count, text in written]
        yield from port.send([count + bytes(8) for count in _packed(counts)])


class _Printf:
    """One lane's call."""

    def __init__(self, format: bytes) -> None:
        self._format, self._arguments = format, b""
        self._addresses: list[int] = []
        self.strings: dict[int, bytes] = {}

    def _render(
        self, read: Callable[[int, int], bytes], string: Callable[[int], bytes | None]
    ) -> bytes:
        try:
            take = printf.in_a_buffer(read)
            return printf.render(self._format, take, lambda at, _: string(at), b"(nullptr)")
        except ValueError as error:
            raise KernelError(str(error)) from None

    def _read(self, offset: int, size: int) -> bytes:
        return self._arguments[offset : offset + size].ljust(size, b"\0")

    def size(self) -> int:
        end = 0

        def read(offset: int, size: int) -> bytes:
            nonlocal end
            end = offset + size
            return bytes(size)

        self._render(read, lambda _: None)
        return end

    def take(self, arguments: bytes) -> None:
        self._arguments = arguments
        self._render(self._read, self._addresses.append)

    def next_string(self) -> int:
        return next((each for each in self._addresses if each and each not in self.strings), 0)

    def text(self) -> bytes:
        return self._render(self._read, lambda address: self.strings[address] if address else None)


def _answer(answer: Callable[..., int | None], port: Port) -> Waiting[None]:
    asked = yield from port.receive()
    yield from port.send(_packed([answer(*_words(each)) or 0 for each in asked]))


def _on_paths(function: Callable[..., int], count: int, port: Port) -> Waiting[None]:
    paths = []
    for _ in range(count):
        paths.append((yield from port.receive_all()))
    yield from port.send(_packed(map(function, *paths)))


def _end(port: Port, *, aborts: bool) -> Waiting[None]:
    """The first exchange waits until the host is listening."""
    yield from port.receive()
    yield from port.send()
    status, *_ = yield from port.receive()
    raise Exit(Aborted.status if aborts else status[0])


def _echo(port: Port) -> Waiting[None]:
    yield from port.send_all((yield from port.receive_all()))


def _test_interface(port: Port) -> Waiting[None]:
    """A count goes up with each send, and each receive replaces it."""
    ends_by_receiving, count = (yield from port.receive())[-1][0], 0
    for step in "rsrsrrss" + ("r" if ends_by_receiving else "s"):
        if step == "r":
            count = _words((yield from port.receive())[-1])[0]
        else:
            yield from port.send(_packed(range(count + 1, count + 33)))
            count += port.lane_count
