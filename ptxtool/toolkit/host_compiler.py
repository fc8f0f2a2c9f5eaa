"""The host's C++ compiler, whose headers a .cu file uses and which links the program."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.support.cache import remembered
from ptxtool.support.errors import InputError, message
from ptxtool.support.process import run

_NAMES = ("g++", "c++", "clang++")
_MOVES_HEADERS = ("--sysroot=", "-stdlib=", "--target=", "--gcc-toolchain=", "--gcc-install-dir=")
# Without the variables that add folders, so that the answer holds for every caller.
_BARE = {"CPATH": "", "C_INCLUDE_PATH": "", "CPLUS_INCLUDE_PATH": "", "LC_ALL": "C"}


class HostCompiler(NamedTuple):
    path: str
    triple: str
    is_clang: bool
    folders: list[str]  # where it looks for headers, in order


def find_host_compiler(named: str = "", flags: Sequence[str] = ()) -> HostCompiler:
    """`named` is a program or its folder, as for nvcc's -ccbin."""
    named = named or os.environ.get("NVCC_CCBIN", "")
    folder = named if os.path.isdir(named) else None
    names = [named] if named and not folder else _NAMES
    path = next(filter(None, (shutil.which(each, path=folder) for each in names)), None)
    if not path:
        headline = f"there is no host C++ compiler{f' at {named}' * bool(named)}"
        raise InputError(message(headline, "install g++, or name a compiler with -ccbin"))
    command = [os.path.abspath(path), *(each for each in flags if each.startswith(_MOVES_HEADERS))]
    facts = remembered(f"host compiler {command[1:]}", Path(command[0]), lambda: _ask(command))
    return HostCompiler(command[0], *facts)


def _ask(command: Sequence[str]) -> tuple[str, bool, list[str]]:
    said = run([*command, "-E", "-v", "-x", "c++", os.devnull], overriding=_BARE).stdout
    triple = re.search(r"^Target: (\S+)", said, re.M)
    listed = said.partition("#include <...>")[2].partition("End of search list")[0]
    if not (triple and listed):
        headline = f"{command[0]} does not compile C++ as GCC and clang do"
        raise InputError(message(headline, *said.splitlines()[-2:], "install g++, or use -ccbin"))
    folders = [os.path.normpath(line) for line in re.findall(r"^ (/.*)", listed, re.M)]
    return triple[1], "clang version" in said, folders
