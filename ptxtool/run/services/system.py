"""Answers our own library: a few system calls, made for it by the host, with the host's errno.

A packet starts with eight words, and bytes follow. The client sends the number of bytes, a call
and its arguments. The answer is a result or minus an errno, and any bytes. The numbers are those
of devicelib/src/host.h; programs that users keep have them, so they never change.
"""

import errno
import fcntl
import os
import stat
import struct
import time
from collections.abc import Callable
from contextlib import suppress

from ptxtool.device import printf
from ptxtool.run.services.ports import Port, Waiting
from ptxtool.support.errors import InputError, message

_WORDS = struct.Struct("<8q")
ROOM = 16 << 10
PACKET_SIZE = _WORDS.size + ROOM
_MORE = 0  # the bytes go on in the next packet
_MAX_DESCRIPTORS = 1024
_WORKING_DIRECTORY, _NO_FOLLOW, _REMOVE_DIRECTORY = -100, 0x100, 0x200
_ACCESS_MODE = 3
# As Linux has them on most processors, and the device library on all.
_OPEN_FLAGS = {0o100: os.O_CREAT, 0o200: os.O_EXCL, 0o1000: os.O_TRUNC, 0o2000: os.O_APPEND}
_OPEN_FLAGS |= {0o4000: os.O_NONBLOCK, 0o200000: os.O_DIRECTORY, 0o400000: os.O_NOFOLLOW}
_STATUS = "dev ino mode nlink uid gid rdev size blksize blocks atime_ns mtime_ns ctime_ns"

Answer = int | bytes | None


class System:
    def __init__(self) -> None:
        # The program's descriptors are its own, so that it can neither reach nor close ours.
        self._open: dict[int, int] = {}
        for number in range(3):
            with suppress(OSError):
                self._open[number] = fcntl.fcntl(number, fcntl.F_DUPFD_CLOEXEC, 3)
        self._listings: dict[int, list[bytes]] = {}
        own, at = self._own, self._directory
        # Each gets the bytes, and three numbers.
        self._calls: dict[int, Callable[[bytes, int, int, int], Answer]] = {
            1: self._write,
            2: self._print,
            3: self._read,
            4: self._open_file,
            5: lambda _, file, b, c: self._close(file),
            6: lambda _, file, to, whence: os.lseek(own(file), to, whence),
            7: self._duplicate,
            8: self._status,
            9: self._flags,
            10: lambda _, file, size, c: os.ftruncate(own(file), size),
            11: lambda _, file, b, c: os.fsync(own(file)),
            12: lambda _, file, b, c: os.isatty(own(file)),
            13: self._remove,
            14: lambda path, folder, mode, _: os.mkdir(path, mode, dir_fd=at(folder)),
            15: lambda paths, *_: os.rename(*_pair(paths)),
            16: lambda paths, *_: os.symlink(*_pair(paths)),
            17: lambda paths, *_: os.link(*_pair(paths)),
            18: lambda path, *_: os.readlink(path),
            19: lambda path, *_: os.path.realpath(path, strict=True),
            20: lambda path, *_: os.chdir(path),
            21: _access,
            22: lambda path, file, mode, _: os.chmod(
                path or own(file), mode, dir_fd=at(file) if path else None
            ),
            23: lambda path, accessed, changed, _: os.utime(path, ns=(accessed, changed)),
            24: self._entry,
            25: lambda *_: time.time_ns(),
            26: lambda _, size, b, c: os.urandom(min(size, ROOM)),
            27: lambda *_: os.getpid(),
        }

    def answer(self, port: Port) -> Waiting[None]:
        pieces = []
        while True:
            size, call, *arguments = _WORDS.unpack_from(port.packet)[:5]
            pieces.append(bytes(port.packet[_WORDS.size :][:size]))
            if call != _MORE:
                break
            yield from port.send()
            yield from port.receive()
        if call not in self._calls:
            headline = f"the program made a call with the unknown number {call}"
            raise InputError(message(headline, "a newer ptxtool linked it; run it with that one"))
        try:
            result = self._calls[call](b"".join(pieces), *arguments)
        except OSError as error:
            result = -(error.errno or errno.EIO)
        except (ValueError, OverflowError):
            result = -errno.EINVAL
        if isinstance(result, bytes):
            port.packet[_WORDS.size :][: len(result)] = result
        struct.pack_into(
            "<q", port.packet, 0, len(result) if isinstance(result, bytes) else result or 0
        )

    def close(self) -> None:
        while self._open:
            os.close(self._open.popitem()[1])

    def _own(self, number: int) -> int:
        if number not in self._open:
            raise OSError(errno.EBADF, "")
        return self._open[number]

    def _directory(self, number: int) -> int | None:
        return None if number == _WORKING_DIRECTORY else self._own(number)

    def _added(self, descriptor: int, lowest: int = 0) -> int:
        for number in (each for each in range(lowest, _MAX_DESCRIPTORS) if each not in self._open):
            self._open[number] = descriptor
            return number
        os.close(descriptor)
        raise OSError(errno.EMFILE, "")

    def _write(self, data: bytes, file: int, offset: int, _: int = 0) -> int:
        if offset >= 0:
            return os.pwrite(self._own(file), data, offset)
        done = os.write(self._own(file), data)
        while done < len(data):
            done += os.write(self._own(file), data[done:])
        return done

    def _print(self, data: bytes, *_: int) -> int:
        """The format and each string end in a NUL. Every argument has a word, a string's first."""
        format, _nul, rest = data.partition(b"\0")

        def take(code: str) -> object:
            nonlocal rest
            word, rest = rest[:8].ljust(8, b"\0"), rest[8:]
            return struct.unpack_from(code, word)[0]

        def string(address: int, _: int) -> bytes | None:
            nonlocal rest
            text, _nul, rest = rest.partition(b"\0")
            return text if address else None

        return self._write(printf.render(format, take, string), 1, -1)

    def _read(self, _: bytes, file: int, size: int, offset: int) -> bytes:
        own, size = self._own(file), min(size, ROOM)
        return os.read(own, size) if offset < 0 else os.pread(own, size, offset)

    def _open_file(self, path: bytes, folder: int, flags: int, mode: int) -> int:
        own = flags & _ACCESS_MODE | sum(ours for bit, ours in _OPEN_FLAGS.items() if flags & bit)
        return self._added(os.open(path, own, mode, dir_fd=self._directory(folder)))

    def _close(self, file: int) -> None:
        descriptor = self._own(file)
        del self._open[file]
        self._listings.pop(file, None)
        os.close(descriptor)

    def _duplicate(self, _: bytes, file: int, number: int, is_exact: int) -> int:
        if not 0 <= number < _MAX_DESCRIPTORS:
            raise OSError(errno.EBADF, "")
        copy = os.dup(self._own(file))
        if is_exact and number in self._open:
            self._close(number)
        return self._added(copy, number)

    def _status(self, path: bytes, file: int, flags: int, is_of_file: int) -> bytes:
        if is_of_file:
            found = os.fstat(self._own(file))
        else:
            found = os.stat(
                path, dir_fd=self._directory(file), follow_symlinks=not flags & _NO_FOLLOW
            )
        values = (getattr(found, f"st_{name}") % (1 << 64) for name in _STATUS.split())
        return b"".join(value.to_bytes(8, "little") for value in values)

    def _flags(self, _: bytes, file: int, sets: int, flags: int) -> int:
        if sets:
            own = sum(ours for bit, ours in _OPEN_FLAGS.items() if flags & bit)
            return fcntl.fcntl(self._own(file), fcntl.F_SETFL, own)
        own = fcntl.fcntl(self._own(file), fcntl.F_GETFL)
        return own & _ACCESS_MODE | sum(bit for bit, ours in _OPEN_FLAGS.items() if own & ours)

    def _remove(self, path: bytes, folder: int, flags: int, _: int) -> None:
        (os.rmdir if flags & _REMOVE_DIRECTORY else os.unlink)(path, dir_fd=self._directory(folder))

    def _entry(self, _: bytes, folder: int, index: int, c: int) -> bytes:
        """An inode, a type and a name; nothing after the last."""
        own = self._own(folder)
        if not index or folder not in self._listings:
            self._listings[folder] = [b".", b"..", *map(os.fsencode, os.listdir(own))]
        for name in self._listings[folder][index : index + 1]:
            inode = kind = 0
            with suppress(OSError):
                found = os.stat(name, dir_fd=own, follow_symlinks=False)
                inode, kind = found.st_ino, stat.S_IFMT(found.st_mode) >> 12
            return struct.pack("<QB", inode, kind) + name + b"\0"
        return b""


def _pair(paths: bytes) -> tuple[bytes, bytes]:
    first, _, second = paths.partition(b"\0")
    return first, second


def _access(path: bytes, mode: int, *_: int) -> int:
    os.stat(path)
    return 0 if os.access(path, mode) else -errno.EACCES
