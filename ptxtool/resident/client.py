"""Hand this process's command to the helper. Every command pays for what is imported here."""

import contextlib
import marshal
import os
import socket
import sys
import zlib
lazy import fcntl
lazy import subprocess

from ptxtool.resident import identity
lazy from ptxtool.support.errors import InternalError

ACCEPTED = b"+"
MOST_FILES = 200  # with room to spare in one message


def status_from_helper(argv: list[str]) -> int | None:
    """None if the command is left to this process."""
    if os.environ.get("PTXTOOL_NO_HELPER", "0") not in ("", "0") or sys.platform != "linux":
        return None
    try:
        files = _inherited_files()
        if identity.is_watched() or len(files) >= MOST_FILES or files[:3] != [0, 1, 2]:
            return None
        connection = _connected(_address())
    except OSError:
        return None
    its_end, lifeline = os.pipe()
    with connection:
        try:
            if not _is_accepted(connection, argv, its_end, files):
                return None
            answer = connection.recv(1)
        finally:
            # After a signal, this has the command stopped, and waits until it has tidied up.
            os.close(lifeline)
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_WR)
                connection.recv(1)
    if not answer:
        raise InternalError("the command was killed; if memory ran out, build with a lower -j")
    return answer[0]


def _inherited_files() -> list[int]:
    found = []
    for number in sorted(map(int, os.listdir("/proc/self/fd"))):
        with contextlib.suppress(OSError):  # the listing's own
            found += [number] * os.get_inheritable(number)
    return found


def _address() -> str:
    parent = os.environ.get("XDG_RUNTIME_DIR") or "/tmp"
    folder = os.path.abspath(f"{parent}/ptxtool-helpers-{os.getuid()}")
    with contextlib.suppress(FileExistsError):
        os.mkdir(folder, 0o700)
    status = os.lstat(folder)
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(folder)
    who = ascii([identity.of_python(), identity.of_process(os.getpid())])
    return f"{folder}/{zlib.crc32(who.encode()):08x}"


def _connected(address: str) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    if connection.connect_ex(address):
        lock = os.open(os.path.dirname(address), os.O_RDONLY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if connection.connect_ex(address):
                _start_helper(address)
                connection.connect(address)
        finally:
            os.close(lock)
    if identity.peer_of(connection)[1] != os.getuid():
        raise PermissionError(address)
    return connection


def _start_helper(address: str) -> None:
    """Its standard input is its socket, so callers can queue while it loads."""
    with contextlib.suppress(FileNotFoundError):
        os.unlink(address)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen(socket.SOMAXCONN)
        subprocess.Popen(
            [sys.executable, "-P", "-m", "ptxtool", "resident"],
            stdin=listener.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            start_new_session=True,
        )


def _is_accepted(
    connection: socket.socket, argv: list[str], lifeline: int, files: list[int]
) -> bool:
    request = marshal.dumps((identity.of_python(), argv, dict(os.environ), files))
    with contextlib.suppress(OSError), contextlib.ExitStack() as held:
        held.callback(os.close, lifeline)
        held.callback(os.close, folder := os.open(".", os.O_PATH))
        socket.send_fds(connection, [len(request).to_bytes(4)], [folder, lifeline, *files])
        connection.sendall(request)
        return connection.recv(1) == ACCEPTED
    return False
