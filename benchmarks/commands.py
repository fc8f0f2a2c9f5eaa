"""Run the tools that the benchmarks time."""

import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.toolkit.cuda import find_toolkit

CUDA, SCRIPTS = find_toolkit().root, Path(sysconfig.get_path("scripts"))
PTXTOOL = SCRIPTS / "ptxtool"
CORES = len(os.sched_getaffinity(0))
Command = Sequence[str | Path]


class Outcome(NamedTuple):
    output: str
    seconds: float
    megabytes: float  # the peak of its largest process


def run(command: Command, folder: Path | None = None, env: Mapping[str, str] = {}) -> Outcome:
    path = os.pathsep.join([str(SCRIPTS), str(CUDA / "bin"), os.environ["PATH"]])
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env={**os.environ, "PATH": path, **env}, stdout=log, stderr=log
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        log.seek(0)
        if process.returncode:
            sys.exit(f"{command[0]} failed:\n{log.read()}")
        return Outcome(log.read(), seconds, usage.ru_maxrss / 1024)
