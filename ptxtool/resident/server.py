"""Fork for each caller, until none has come for a while or our own files have changed."""

import contextlib
import fcntl
import gc
import marshal
import os
import select
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from ptxtool.resident import identity
from ptxtool.resident.client import ACCEPTED, MOST_FILES

_IDLE_SECONDS = 600
_GLANCE_SECONDS = 1  # at its socket, to end when that is removed


Command = Callable[[list[str]], int]


def serve(load: Callable[[], object], command: Command) -> None:
    listener = socket.socket(fileno=0)
    address = listener.getsockname()
    own_socket, files = _stamps([address]), [*map(str, Path(__file__).parents[1].rglob("*.py"))]
    stamps = _stamps(files)  # before they are read
    gc.disable()
    load()
    gc.freeze()
    modules = (getattr(each, "__file__", None) for each in list(sys.modules.values()))
    others = [each for each in modules if each and each.endswith("__init__.py")]
    files, stamps = files + others, stamps + _stamps(others)
    who = identity.of_python(), identity.of_process(os.getpid())
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    last_call = time.monotonic()
    while _stamps([address]) == own_socket:
        is_called = select.select([listener], [], [], _GLANCE_SECONDS)[0]
        if _stamps(files) != stamps if is_called else time.monotonic() - last_call > _IDLE_SECONDS:
            os.unlink(address)
        elif is_called:
            last_call = time.monotonic()
            with listener.accept()[0] as connection:
                if not os.fork():
                    try:
                        listener.detach()  # the caller's standard input replaces it
                        _carry_out(connection, who, command)
                    finally:
                        os._exit(0)


def _stamps(paths: Iterable[str]) -> list[tuple[int, int] | None]:
    def stamp(path: str) -> tuple[int, int] | None:
        with contextlib.suppress(OSError):
            return (status := os.stat(path)).st_ino, status.st_ctime_ns
        return None

    return list(map(stamp, paths))


def _carry_out(connection: socket.socket, who: tuple[str, list[object]], command: Command) -> None:
    pid, user = identity.peer_of(connection)
    if user != os.getuid() or identity.of_process(pid) != who[1]:
        return
    size, (folder, lifeline, *files), _, _ = socket.recv_fds(connection, 4, MOST_FILES + 2)
    request = connection.recv(int.from_bytes(size), socket.MSG_WAITALL)
    python, argv, environment, numbers = marshal.loads(request)
    if python != who[0]:
        return
    os.fchdir(folder)
    os.close(folder)
    os.environ.clear()
    os.environ.update(environment)
    answers, lifeline = _renumber(files, numbers, [connection.detach(), lifeline])
    connection = socket.socket(fileno=answers)
    _stop_with_the_caller(lifeline)
    gc.enable()
    connection.sendall(ACCEPTED)
    try:
        status = command(argv)
    except SystemExit as ending:
        status = int(ending.code or 0)
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:
            status = status or 1
    fcntl.fcntl(lifeline, fcntl.F_SETFL, 0)
    connection.sendall(bytes([status & 0xFF]))
    connection.close()


def _renumber(files: list[int], numbers: list[int], own: list[int]) -> list[int]:
    """As the caller has them, for Make's jobserver and /dev/fd. Gives the new numbers of `own`."""
    lowest = max(*files, *numbers, *own) + 1
    aside, kept = ([fcntl.fcntl(f, fcntl.F_DUPFD_CLOEXEC, lowest) for f in s] for s in (files, own))
    os.closerange(3, lowest)
    for each, number in zip(aside, numbers, strict=True):
        os.dup2(each, number)
        os.close(each)
    for name, number in ("stdout", 1), ("stderr", 2):
        old = getattr(sys, name)
        buffering = 1 if number == 2 else -1
        setattr(sys, name, os.fdopen(number, "w", buffering, old.encoding, old.errors, None, False))
    return kept


def _stop_with_the_caller(lifeline: int) -> None:
    """When that pipe closes, the kernel terminates the command and the programs that it runs."""
    os.setpgid(0, 0)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGTERM)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
