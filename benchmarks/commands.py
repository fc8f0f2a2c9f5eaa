"""Run the tools that the benchmarks time."""

import os
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ptxtool.toolkit.cuda import find_toolkit

CUDA = find_toolkit().root
PTXTOOL = Path(sysconfig.get_path("scripts"), "ptxtool")
Command = Sequence[str | Path]


def run(command: Command, folder: Path | None = None) -> str:
    env = {**os.environ, "PATH": f"{CUDA / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def run_all(commands: Sequence[Command], folder: Path) -> None:
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda command: run(command, folder), commands))
