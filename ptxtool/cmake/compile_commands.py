"""Make compile_commands.json show plain clang for every source with device code.

CMake's Makefile generator lists only the languages that it knows by name; the commands for ours
are in the makefiles that it wrote, and in no documented place. And a command may have nvcc's flags,
or be one for the host's compiler that a launcher of ours takes over.
"""

import contextlib
import json
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ptxtool.cmake import offload
from ptxtool.cmake.launcher import OWN_START
from ptxtool.driver.dialects import meaning
from ptxtool.driver.job import Compile
from ptxtool.driver.nvcc import sources, targets
from ptxtool.driver.nvcc.command_line import CommandLine
from ptxtool.driver.passes import device
from ptxtool.policy import policy_for
from ptxtool.support.errors import InputError, ToolError, message
from ptxtool.toolkit.cuda import Toolkit

_FLAGS = re.compile(r"\$\((PTX_(?:C|CXX|CUDA)_\w+)\)")
_NVCC = re.compile(r"(.*/)?(ptxtool-)?nvcc(12)?")


def translated(database: Path, clang: str, toolkit: Toolkit) -> bytes:
    """With `clang`, it also gets the sources of pyptx_add_* targets that CMake left out."""
    try:
        found = list(json.loads(_text(database).lstrip("\ufeff") or "[]"))
        folders = _text(database.parent / "CMakeFiles" / "TargetDirectories.txt").splitlines()
        found += [entry for line in folders if clang for entry in _entries(Path(line), clang)]
        entries = {
            (e["directory"], e["command"]): e for e in (_for_clang(e, toolkit) for e in found)
        }
    except (ValueError, KeyError, TypeError) as error:
        headline = f"{database} is not a compilation database: {error}"
        raise InputError(message(headline, "have the build system write it again")) from None
    text = json.dumps(list(entries.values()), indent=2, ensure_ascii=False)
    return text.encode(errors="surrogateescape")


def _for_clang(entry: dict[str, Any], toolkit: Toolkit) -> dict[str, Any]:
    words = entry.pop("arguments", None) or shlex.split(entry["command"])
    command = entry.get("command") or shlex.join(words)
    # The compile says what is wrong.
    with contextlib.suppress(ToolError, OSError), contextlib.chdir(entry["directory"]):
        if (own := _in_clangs_words(words, toolkit)) != words:
            command = shlex.join(own)
    return {**entry, "command": command}


def _in_clangs_words(words: list[str], toolkit: Toolkit) -> Sequence[str]:
    if _NVCC.fullmatch(words[0]):
        command = CommandLine(words[1:])
        asked = targets.asked_for(command, toolkit) or targets.default(toolkit)
        own = sources.Sources(command, asked, policy_for(None), toolkit)
        for source in (each for each in command.files if own.language(each) == "cuda"):
            return _as_one_command(own.job(source, Path(), command.source_flags))
    elif offload.MARK in words and "-nogpulib" not in words:
        plain = offload.without_device_options(words)[1]
        return _as_one_command(offload.job_of(plain, policy_for(None), toolkit))
    elif OWN_START in words and "-nogpulib" in words:
        return [words[0], *meaning.for_the_device(words[1:])]
    return words


def _as_one_command(job: Compile) -> list[str]:
    """A pass for a GPU sees the host's code too."""
    clang = job.clang[0] if len(job.clang) == 1 else "clang"
    return [clang, *device.flags(job, job.architectures[-1]), "-c", job.source_argument]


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
