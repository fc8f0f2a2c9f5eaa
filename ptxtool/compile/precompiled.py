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

from ptxtool.cache import cache_dir, key_of
from ptxtool.compile import depfiles
from ptxtool.compile.command import Flag, flattened, grouped, value_of
from ptxtool.errors import InputError
from ptxtool.files import write_atomically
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


class _Headers(NamedTuple):
    """What the headers are under one set of flags."""

    path: str  # of the result
    checksum: int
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
    # These are sure to be mentioned, and finding that out would take a build of its own.
    optional -= {f for f in optional if (value_of(f, _MACROS) or "").startswith(("_", "NDEBUG"))}
    try:
        while True:
            headers = _precompiled([*clang, *flattened([f for f in flags if f not in optional])])
            if not (mentioned := set(filter(headers.mentions, optional))):
                break
            optional -= mentioned  # and they may lead to other headers
    except (OSError, InputError, _Failed):
        return []
    # In this spelling ccache takes it for any other flag, and needs no setting.
    return ["-Xclang=-include-pch", f"-Xclang={headers.path}"]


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


def _precompiled(command: Sequence[str]) -> _Headers:
    variables = [os.environ.get(name) for name in ("CPATH", "CPLUS_INCLUDE_PATH")]
    record = cache_dir() / "headers" / f"{key_of(command, variables)}.json"
    if found := _current(record):
        return found
    record.parent.mkdir(parents=True, exist_ok=True)
    with open(record.with_name("lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if found := _current(record):
            return found
        found = _build(command, record.parent)
        write_atomically(record, json.dumps(found).encode())
        for kind in "*.pch", "*.json":
            for old in sorted(record.parent.glob(kind), key=os.path.getmtime)[:-KEPT]:
                old.unlink()
    return found


def _current(record: Path) -> _Headers | None:
    with contextlib.suppress(OSError, ValueError, TypeError, AttributeError):
        found = _Headers(*json.loads(record.read_bytes()))
        is_unchanged = all(_stamp(path) == stamp for path, stamp in found.stamps.items())
        if is_unchanged and zlib.crc32(Path(found.path).read_bytes()) == found.checksum:
            with contextlib.suppress(OSError):
                os.utime(record)
                os.utime(found.path)
            return found
    return None


def _build(command: Sequence[str], folder: Path) -> _Headers:
    empty, fresh = folder / "empty.cu", folder / "fresh"
    if not empty.exists():
        empty.touch()
    done = run([*command, *_PRECOMPILE, "-MD", "-MF", "-", "-MT", "headers", empty, "-o", fresh])
    if done.returncode:
        raise _Failed
    files = depfiles.prerequisites(done.stdout)
    text = b"".join(Path(file).read_bytes() for file in files)
    included = re.findall(rb'include\w*[ \t(]*[<"]([^/>"\n]+)', text)
    words = {*re.findall(rb"\w+", text), *(b"<" + name for name in included)}
    # A folder's time tells of a new header in it, which may hide another.
    folders = {os.path.dirname(file) for file in files} - {str(folder)}
    stamps = {path: _stamp(path) for path in (command[0], *files, *sorted(folders))}
    path = fresh.replace(folder / f"{key_of(command, stamps)}.pch")  # ccache sees only its name
    mentioned = f" {b' '.join(words).decode(errors='replace')} "
    return _Headers(str(path), zlib.crc32(path.read_bytes()), stamps, mentioned)
