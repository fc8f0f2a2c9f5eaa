"""Run another program."""

import errno
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ptxtool.support.errors import InputError


def unwind_when_terminated() -> None:
    """Lets a process stop what it has started, and remove its scratch files."""
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


class Started(NamedTuple):
    has_ended: Callable[[], bool]
    finish: Callable[[], subprocess.CompletedProcess[str]]


@contextmanager
def started(command: Sequence[str]) -> Iterator[Started]:
    """With no pipe and no thread, the caller may fork."""
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as process,
    ):

        def finish() -> subprocess.CompletedProcess[str]:
            process.wait()
            log.seek(0)
            return subprocess.CompletedProcess(command, process.returncode, log.read())

        try:
            yield Started(lambda: process.poll() is not None, finish)
        finally:
            process.kill()


def run(
    command: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    capture: bool = True,
    env: Mapping[str, str] | None = None,
    overriding: Mapping[str, str] | None = None,
) -> subprocess.CompletedProcess[str]:
    """With `capture`, stdout of the result holds all that the program printed. `env` has
    defaults for its environment, and `overriding` what wins over ours."""
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            stdout=subprocess.PIPE if capture else None,
            stderr=subprocess.STDOUT if capture else None,
            encoding="utf-8",
            errors="replace",
            env={**(env or {}), **os.environ, **(overriding or {})} if env or overriding else None,
        )
    except OSError as error:
        raise InputError(f"cannot run {command[0]}: {error.strerror}") from None
    if done.returncode == -signal.SIGXFSZ:
        raise OSError(errno.EFBIG, os.strerror(errno.EFBIG))
    return done
