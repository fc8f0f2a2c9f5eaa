"""What a helper and its caller must have in common, since it cannot be handed over."""

import contextlib
import os
import socket
import sys

_STATUS = (b"Umask", b"Uid", b"Gid", b"Groups", b"Cap", b"NoNewPrivs", b"Seccomp", b"Cpus_allowed")
_READ_AT_START = ("PYTHON", "LD_", "LC_", "LANG", "GLIBC_", "MALLOC_", "LLVMLITE_")


def of_process(pid: int) -> list[object]:
    """Its user, its limits and its view of the machine."""
    folder = f"/proc/{pid}"
    found: list[object] = [
        [line for line in _read(f"{folder}/status").splitlines() if line.startswith(_STATUS)],
        sorted(os.readlink(each.path) for each in list(os.scandir(f"{folder}/ns"))),
        os.stat(f"{folder}/root")[1:3],
        os.getpriority(os.PRIO_PROCESS, pid),
    ]
    for name in "limits", "cgroup", "attr/current":
        with contextlib.suppress(OSError):  # not every kernel has each
            found.append(_read(f"{folder}/{name}"))
    return found


def of_python() -> str:
    path = sys.path[not sys.flags.safe_path :]  # without the script's own folder
    variables = sorted(each for each in os.environ.items() if each[0].startswith(_READ_AT_START))
    return ascii([sys.executable, __file__, path, sys.getfilesystemencoding(), variables])


def is_watched() -> bool:
    """By a tracer or a sandbox, which expect the work to be done in this process."""
    status = _read("/proc/self/status")
    is_free = b"\nTracerPid:\t0\n" in status and b"\nNoNewPrivs:\t0\n" in status
    return not is_free or bool(os.environ.get("LD_PRELOAD"))


def peer_of(connection: socket.socket) -> tuple[int, int]:
    """Its process and its user, as the kernel tells them."""
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    pid, user, _ = memoryview(credentials).cast("I")
    return pid, user


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()
