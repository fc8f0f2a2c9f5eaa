"""Make compile_commands.json show plain clang for every device source.

CMake's Makefile generator lists only the languages that it knows by name; the commands for ours
are in the makefiles that it wrote, and in no documented place. And a target's options may hold
nvcc's flags.
"""

import contextlib
import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from ptxtool.cmake.launcher import OWN_START
from ptxtool.driver import nvcc_flags
from ptxtool.support.errors import UsageError
from ptxtool.support.files import write_atomically

_FLAGS = re.compile(r"\$\((PTX_(?:C|CXX|CUDA)_\w+)\)")


def mend(build: Path, clang: str) -> None:
    database = build / "compile_commands.json"
    before = json.loads(_text(database) or "[]")
    targets = _text(build / "CMakeFiles" / "TargetDirectories.txt").splitlines()
    found = [*before, *(entry for line in targets for entry in _entries(Path(line), clang))]
    entries = {(e["directory"], e["command"]): e for e in map(_in_clangs_words, found)}
    if list(entries.values()) != before:
        text = json.dumps(list(entries.values()), indent=2, ensure_ascii=False)
        write_atomically(database, text.encode(errors="surrogateescape"))


def _in_clangs_words(entry: dict[str, str]) -> dict[str, str]:
    if OWN_START in entry["command"] and " -nogpulib " in entry["command"]:
        clang, *words = shlex.split(entry["command"])
        with contextlib.suppress(UsageError):  # the compile says what is wrong
            if (translated := nvcc_flags.for_clang(words)) != words:
                return {**entry, "command": shlex.join([clang, *translated])}
    return entry


def _entries(target: Path, clang: str) -> Iterator[dict[str, str]]:
    """`target` is a folder such as build/sub/CMakeFiles/kernels.dir."""
    flags = dict(re.findall(r"^(\w+) = (.*)", _text(target / "flags.make"), re.M))
    for recipe in filter(_FLAGS.search, _text(target / "build.make").splitlines()):
        line = _FLAGS.sub(lambda match: flags[match[1]].replace("\\#", "#"), recipe)
        words = shlex.split(line.replace("$$", "$"))
        if clang in words:
            command = words[words.index(clang) :]  # without the cd and the launchers
            directory = str(target.parent.parent)
            yield {"directory": directory, "command": shlex.join(command), "file": command[-1]}


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="surrogateescape") if path.is_file() else ""
