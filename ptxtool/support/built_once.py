"""Files that are built at their first use and kept in the cache under their own names."""

import contextlib
import fcntl
import os
import shutil
import time
import zlib
from collections.abc import Callable
from pathlib import Path

from ptxtool.support.cache import cache_dir, size_limit
from ptxtool.support.errors import InputError, message
from ptxtool.support.files import write_atomically

_SHARE = 16  # each kind may have this fraction of the cache's limit
_IN_USE_SECONDS = 3600
_CHECKSUM = "checksum"


def built_once(kind: str, key: str, build: Callable[[Path], None]) -> Path:
    """A folder that `build` has filled. One that is damaged is built again."""
    folder = cache_dir() / kind / key
    if _is_whole(folder):
        return folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with open(folder / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not _is_whole(folder):
                for path in _contents(folder):
                    path.unlink()
                build(folder)
                write_atomically(folder / _CHECKSUM, _checksum(folder))
    except OSError as error:
        headline = f"cannot write to the cache in {folder}: {error.strerror}"
        raise InputError(message(headline, "set PTXTOOL_CACHE_DIR to a writable folder")) from None
    _trim(folder.parent)
    return folder


def _contents(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.name not in ("lock", _CHECKSUM))


def _checksum(folder: Path) -> bytes:
    return repr([(path.name, zlib.crc32(path.read_bytes())) for path in _contents(folder)]).encode()


def _is_whole(folder: Path) -> bool:
    with contextlib.suppress(OSError):
        if (folder / _CHECKSUM).read_bytes() == _checksum(folder):
            with contextlib.suppress(OSError):
                os.utime(folder)
            return True
    return False


def _trim(parent: Path) -> None:
    """Drop what was used longest ago, but nothing that a running build may be about to open."""
    entries = []
    for folder in parent.iterdir():
        with contextlib.suppress(OSError):
            size = sum(path.lstat().st_size for path in folder.iterdir())
            entries.append((folder.stat().st_mtime, size, folder))
    room = size_limit() // _SHARE
    for used, size, folder in sorted(entries, reverse=True):
        room -= size
        if room < 0 and used < time.time() - _IN_USE_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
