"""Precompile the headers that every .cu file starts with, and keep them in the cache.

A macro or an include folder that those headers never mention cannot change them. So such flags are
left out, and all the targets that differ only in them share one result.
"""

import contextlib
import fcntl
import json
import os
import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.cache import Cache, cache_dir, key_of
from ptxtool.compile import depfiles
from ptxtool.compile.command import Flag, flattened, grouped, value_of
from ptxtool.process import run

KEPT = 24  # of 8 MB each
_PRECOMPILE = ("-w", "-S", "-Xclang=-emit-pch", "-fpch-instantiate-templates")
_MACROS, _FOLDERS = ("-D", "-U"), ("-I", "-isystem", "-iquote")
# They concern messages, side outputs, or what comes after the headers.
_OF_NO_EFFECT = re.compile(
    r"-W(?!(no-)?deprecated$|p,).*|-w|-M.*|-R.*|-pedantic.*|-include|-cuid=.*"
    r"|-f(no-)?(color-)?diagnostics.*|-f(file|debug)-prefix-map=.*|-ferror-limit=.*|-ftime-trace.*"
)
# With these the result is no object, or clang has to see the headers themselves.
_RULED_OUT = re.compile(r"-(E|M|MM|H|###|include-pch|imacros|-?save-temps.*|fmodules.*)|@.*")


class _Survey(NamedTuple):
    """What the headers are under one set of flags."""

    stamps: dict[str, str]  # of each file and its folder
    words: str  # all that they mention, each between spaces

    def mentions(self, flag: Flag) -> bool:
        if macro := value_of(flag, _MACROS):
            return f" {re.split('[=(]', macro)[0]} " in self.words
        with contextlib.suppress(OSError):
            names = os.listdir(value_of(flag, _FOLDERS))
            return any(f" <{name} " in self.words for name in names)
        return False


def flags_to_use(clang: Sequence[str], words: Sequence[str]) -> list[str]:
    """None if the headers cannot be precompiled; the compile itself then says what is wrong."""
    flags = [flag for flag in grouped(words) if not _RULED_OUT.fullmatch(flag[0])]
    if len(flattened(flags)) < len(words):
        return []
    flags = [_absolute(flag) for flag in flags if not _OF_NO_EFFECT.fullmatch(flag[0])]
    optional = {flag for flag in flags if value_of(flag, (*_MACROS, *_FOLDERS))}
    folder = cache_dir() / "headers"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        empty = folder / "empty.cu"
        if not empty.exists():
            empty.touch()
        while True:
            command = [*clang, *flattened([flag for flag in flags if flag not in optional])]
            survey = _survey(command, empty)
            mentioned = set(filter(survey.mentions, optional))
            if not mentioned:
                break
            optional -= mentioned  # and they may lead to other headers
        path = _built(command, empty, folder / f"{key_of(command, survey.stamps)}.pch")
    except (OSError, _Failed):
        return []
    # In this spelling ccache takes it for any other flag, and needs no setting.
    return ["-Xclang=-include-pch", f"-Xclang={path}"]


class _Failed(Exception):
    pass


def _absolute(flag: Flag) -> Flag:
    for option in (*_FOLDERS, "-idirafter"):
        if folder := value_of(flag, [option]):
            return (option, os.path.abspath(folder))
    return flag


def _stamp(path: str) -> str:
    with contextlib.suppress(OSError):
        status = os.stat(path)
        return f"{status.st_size} {status.st_mtime_ns}"
    return ""


def _survey(command: Sequence[str], empty: Path) -> _Survey:
    cache, variables = Cache(), [os.environ.get(name) for name in ("CPATH", "CPLUS_INCLUDE_PATH")]
    key = key_of("headers", command, variables)
    if stored := cache.get(key):
        survey = _Survey(*json.loads(stored))
        if all(_stamp(path) == stamp for path, stamp in survey.stamps.items()):
            return survey
    done = run([*command, "-w", "-M", "-MT", "headers", empty])
    if done.returncode:
        raise _Failed
    files = depfiles.prerequisites(done.stdout)
    text = b"".join(Path(file).read_bytes() for file in files)
    included = re.findall(rb'include\w*[ \t(]*[<"]([^/>"\n]+)', text)
    words = {*re.findall(rb"\w+", text), *(b"<" + name for name in included)}
    # A folder's time tells of a new header in it, which may hide another.
    folders = {os.path.dirname(file) for file in files} - {str(empty.parent)}
    survey = _Survey(
        {path: _stamp(path) for path in (command[0], *files, *sorted(folders))},
        f" {b' '.join(words).decode(errors='replace')} ",
    )
    cache.put(key, json.dumps(survey).encode())
    return survey


def _built(command: Sequence[str], empty: Path, path: Path) -> Path:
    cache, key = Cache(), key_of("checksum", path.name)

    def checksum() -> bytes:
        return zlib.crc32(path.read_bytes()).to_bytes(4)

    def is_whole() -> bool:
        return path.exists() and cache.get(key) == checksum()

    if not is_whole():
        with open(empty.with_name("lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not is_whole():
                if run([*command, *_PRECOMPILE, empty, "-o", path]).returncode:
                    raise _Failed
                cache.put(key, checksum())
                for old in sorted(path.parent.glob("*.pch"), key=os.path.getmtime)[:-KEPT]:
                    old.unlink()
    with contextlib.suppress(OSError):
        os.utime(path)
    return path
