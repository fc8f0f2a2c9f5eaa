"""Precompile the headers that a source starts with, and keep them in the cache.

A macro or an include folder that those headers never mention cannot change them. So such flags are
left out, and all the targets that differ only in them share one result.
"""

import contextlib
import fcntl
import json
import os
import re
import shutil
import time
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.cache import cache_dir, key_of, size_limit
from ptxtool.compile import depfiles, preamble
from ptxtool.compile.command import Compile, Flag, flattened, grouped, value_of
from ptxtool.errors import InputError
from ptxtool.files import write_atomically
from ptxtool.process import run

_LARGE, _IN_USE_SECONDS = 64 << 20, 3600  # CUB takes that many bytes
_LIBRARIES_MACROS = ("_", "NDEBUG", "CUB_", "CCCL_", "THRUST_", "CUTLASS_", "CUTE_")
_PRECOMPILE = ("-w", "-S", "-Xclang=-emit-pch", "-fpch-instantiate-templates")
_MACROS, _FOLDERS = ("-D", "-U"), ("-I", "-isystem", "-iquote")
_ONLY_WORDS = re.sub(rb"\W", b" ", bytes(range(256)))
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


def flags_to_use(job: Compile, words: Sequence[str]) -> list[str]:
    """Empty if the headers cannot be precompiled; the compile itself then says what is wrong."""
    flags = [flag for flag in grouped(words) if not _RULED_OUT.fullmatch(flag[0])]
    if len(flattened(flags)) < len(words):
        return []
    starts_elsewhere = any(flag[0] == "-include" for flag in flags)
    flags = [_absolute(flag) for flag in flags if not _OF_NO_EFFECT.fullmatch(flag[0])]
    if job.language == "cuda":  # every such file starts with CUDA's own headers
        choices = ["" if starts_elsewhere else preamble.of(job.source), ""]
    else:
        choices = [] if starts_elsewhere else preamble.heaviest_standard_header(job.source)
    for includes in dict.fromkeys(choices):
        with contextlib.suppress(OSError, InputError, _Failed):
            # In this spelling ccache takes it for any other flag, and needs no setting.
            return ["-Xclang=-include-pch", f"-Xclang={_shared(job.clang, flags, includes).path}"]
    return []


def _shared(clang: Sequence[str], flags: Sequence[Flag], includes: str) -> _Headers:
    optional = {flag for flag in flags if value_of(flag, (*_MACROS, *_FOLDERS))}
    # These are sure to be mentioned, or likely to be, and finding out would take a build.
    optional -= {f for f in optional if (value_of(f, _MACROS) or "").startswith(_LIBRARIES_MACROS)}
    optional -= {f for f in optional if _has_any(f, re.findall(r"<([^/>]+)", includes))}
    while True:
        command = [*clang, *flattened([flag for flag in flags if flag not in optional])]
        headers = _precompiled(command, includes)
        if not (mentioned := set(filter(headers.mentions, optional))):
            return headers
        optional -= mentioned  # and they may lead to other headers


def _has_any(flag: Flag, names: Sequence[str]) -> bool:
    folder = value_of(flag, _FOLDERS)
    return bool(folder) and any(os.path.exists(f"{folder}/{name}") for name in names)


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


def _precompiled(command: Sequence[str], includes: str) -> _Headers:
    variables = [os.environ.get(name) for name in ("CPATH", "CPLUS_INCLUDE_PATH")]
    record = cache_dir() / "headers" / key_of(command, variables, includes) / "record.json"
    if found := _current(record):
        return found
    record.parent.mkdir(parents=True, exist_ok=True)
    with open(record.with_name("lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if found := _current(record):
            return found
        if not _make_room(record.parent) and includes:
            raise _Failed  # a build with more than fit would pay for each, and use none twice
        found = _build(command, includes, record.parent)
        write_atomically(record, json.dumps(found).encode())
    return found


def _make_room(new: Path) -> bool:
    """Within half of the cache's limit. What a running build may be about to use stays."""
    for outdated in new.glob("*.pch"):
        outdated.unlink()
    room, entries = size_limit() // 2, []
    for path in new.parent.glob("*/*.pch"):
        with contextlib.suppress(OSError):
            entries.append((path.stat().st_mtime, path.stat().st_size, path.parent))
    for used, size, folder in sorted(entries, reverse=True):
        if size > room - _LARGE and used < time.time() - _IN_USE_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
        else:
            room -= size
    return room >= _LARGE


def _current(record: Path) -> _Headers | None:
    with contextlib.suppress(OSError, ValueError, TypeError, AttributeError):
        found = _Headers(*json.loads(record.read_bytes()))
        is_unchanged = all(_stamp(path) == stamp for path, stamp in found.stamps.items())
        if is_unchanged and zlib.crc32(Path(found.path).read_bytes()) == found.checksum:
            with contextlib.suppress(OSError):
                os.utime(found.path)
            return found
    return None


def _build(command: Sequence[str], includes: str, folder: Path) -> _Headers:
    source, fresh = folder / "includes.h", folder / "fresh"
    if not source.exists():
        write_atomically(source, includes.encode())
        os.utime(source, (1, 1))  # depfiles list it, and Ninja would take it for an edit
    done = run([*command, *_PRECOMPILE, "-MD", "-MF", "-", "-MT", "headers", source, "-o", fresh])
    if done.returncode:
        raise _Failed
    files = depfiles.prerequisites(done.stdout)
    text = b"".join(Path(file).read_bytes() for file in files)
    included = re.findall(rb'include\w*[ \t(]*[<"]([^/>"\n]+)', text)
    words = {*text.translate(_ONLY_WORDS).split(), *(b"<" + name for name in included)}
    # A folder's time tells of a new header in it, which may hide another.
    folders = {os.path.dirname(file) for file in files} - {str(folder)}
    stamps = {path: _stamp(path) for path in (command[0], *files, *sorted(folders))}
    path = fresh.replace(folder / f"{key_of(command, stamps)}.pch")  # ccache sees only its name
    mentioned = f" {b' '.join(words).decode(errors='replace')} "
    return _Headers(str(path), zlib.crc32(path.read_bytes()), stamps, mentioned)
