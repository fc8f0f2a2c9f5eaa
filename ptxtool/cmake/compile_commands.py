"""Add the device sources to a Makefile build's compile_commands.json.

CMake's Makefile generator lists only the languages that it knows by name. The commands for ours
are in the makefiles that it wrote.
"""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from ptxtool.files import write_atomically

_FLAGS = re.compile(r"\$\((PTX_(?:C|CXX|CUDA)_\w+)\)")


def add_device_commands(build: Path, clang: str) -> None:
    database = build / "compile_commands.json"
    before = json.loads(_text(database) or "[]")
    entries = {(entry["directory"], entry["command"]): entry for entry in before}
    for line in _text(build / "CMakeFiles" / "TargetDirectories.txt").splitlines():
        for entry in _entries(Path(line), clang):
            entries[entry["directory"], entry["command"]] = entry
    if len(entries) != len(before):
        text = json.dumps(list(entries.values()), indent=2, ensure_ascii=False)
        write_atomically(database, text.encode(errors="surrogateescape"))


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
