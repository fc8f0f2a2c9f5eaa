"""Run another program."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from ptxtool.errors import InputError

_PR_SET_PDEATHSIG = 1


def tie_to_this_process() -> Callable[[], None] | None:
    """A function for a child to call, so that it dies with us even if we are killed."""
    if sys.platform != "linux":
        return None
    import ctypes

    prctl, parent = ctypes.CDLL(None).prctl, os.getpid()

    def tie() -> None:
        prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)

    return tie


def run(
    command: Sequence[str | Path], *, cwd: Path | None = None, capture: bool = True
) -> subprocess.CompletedProcess[str]:
    """With `capture`, stdout of the result holds all that the program printed."""
    try:
        return subprocess.run(
            command,
            cwd=cwd,
            stdout=subprocess.PIPE if capture else None,
            stderr=subprocess.STDOUT if capture else None,
            encoding="utf-8",
            errors="replace",
            preexec_fn=tie_to_this_process(),
        )
    except OSError as error:
        raise InputError(f"cannot run {command[0]}: {error.strerror}") from None
