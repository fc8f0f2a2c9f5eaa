"""Start a host program: as it is on a GPU, and else with the stand-ins."""

import ctypes
import os
import resource
import shutil
import signal
import struct
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from ptxtool.cudahost.status import STATIC_RUNTIME
from ptxtool.device.interface import Limits
from ptxtool.formats import elf
from ptxtool.support.errors import InputError, message

_PR_SET_PDEATHSIG = 1
_NEEDED, _RPATH = 1, 15  # tags of the dynamic section
_PASSED_ON = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)
# Or a target region that cannot reach the device would run on the host, and pass.
_DEFAULTS = {"OMP_TARGET_OFFLOAD": "MANDATORY"}


def find(name: str) -> Path | None:
    """None if it is no host program, and so may be a device's."""
    path = Path(name) if os.path.isfile(name) else Path(shutil.which(name) or name)
    if not (path.is_file() and os.access(path, os.R_OK)):
        return None
    with path.open("rb") as file:
        start = file.read(64)
    is_native = start.startswith(elf.MAGIC) and not elf.is_cubin(start)
    return path.absolute() if is_native or start.startswith(b"#!") else None


def run_on_gpu(path: Path, command: Sequence[str]) -> NoReturn:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(path, list(command), {**_DEFAULTS, **os.environ})


def run_emulated(path: Path, command: Sequence[str], limits: Limits, architecture: int) -> NoReturn:
    from ptxtool.cudahost import calls, images, libraries
    from ptxtool.cudahost.server import Server
    from ptxtool.cudahost.session import Session

    calls.register()
    linked = _Linking(path)
    if linked.has_static_runtime:
        raise InputError(message(f"{command[0]} {STATIC_RUNTIME[0]}", STATIC_RUNTIME[1]))
    if other := [
        n for n in linked.needed if n.startswith("libcudart.so.") and n != libraries.RUNTIME
    ]:
        headline = (
            f"{command[0]} needs {other[0]}, and the emulator stands in for {libraries.RUNTIME}"
        )
        raise InputError(message(headline, "build it with CUDA 13"))
    built, seen = libraries.built(), images.architectures_in(path)
    session = Session(built.names, built.headers, limits, seen, architecture)
    server = Server(session)
    # The loader would split the folder's own name at a colon, and then find the real runtime.
    folder = f"/proc/{os.getpid()}/fd/{os.open(built.folder, os.O_RDONLY)}"
    env = {**_DEFAULTS, **os.environ, **server.environment}
    env["LD_LIBRARY_PATH"] = _first(folder, "LD_LIBRARY_PATH")
    if linked.has_rpath:  # which comes first, and may lead to the real runtime
        env["LD_PRELOAD"] = _first(libraries.PRELOADED, "LD_PRELOAD")
    status = _run(path, command, env, server.start)
    if status >= 0:
        server.finish()
    _exit_as(status or int(session.has_failed))


def _first(entry: str, variable: str) -> str:
    return os.pathsep.join(filter(None, [entry, os.environ.get(variable)]))


class _Linking:
    """How a program finds its libraries. A script has none."""

    def __init__(self, path: Path) -> None:
        self.needed: list[str] = []
        self.has_rpath = self.has_static_runtime = False
        data = path.read_bytes()
        with suppress(ValueError, struct.error):
            program = elf.Elf(data)
            names, entries = program.data(".dynstr"), program.data(".dynamic")
            tags = list(struct.iter_unpack("<QQ", entries))
            self.needed = [
                os.fsdecode(names[at : names.index(0, at)]) for tag, at in tags if tag == _NEEDED
            ]
            self.has_rpath = any(tag == _RPATH for tag, _ in tags)
            has_kernels = ".nvFatBinSegment" in program.sections
            self.has_static_runtime = has_kernels and b"\0__cudaRegisterFatBinary\0" not in names


def _run(path: Path, command: Sequence[str], env: dict[str, str], serve: Callable[[], None]) -> int:
    prctl = ctypes.CDLL(None).prctl
    # It has no threads yet, so it may run Python between fork and exec.
    program = subprocess.Popen(
        command,
        executable=path,
        env=env,
        close_fds=False,
        preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
    )
    # A signal that comes to another thread, or just before a wait begins, would not end the wait.
    wakeups, to_wake = os.pipe()
    os.set_blocking(to_wake, False)
    signal.set_wakeup_fd(to_wake, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
    for number in _PASSED_ON:
        signal.signal(number, lambda own, _: program.send_signal(own))
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]  # each pinned allocation takes two
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    sys.setswitchinterval(0.0005)  # a call should not wait long for a kernel's turn in Python
    serve()
    while (status := program.poll()) is None:
        os.read(wakeups, 1)
    return status


def _exit_as(status: int) -> NoReturn:
    """At once, whatever a kernel is doing."""
    sys.stderr.flush()
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)
