"""Precompiled headers in the cache, each with a record that tells whether it is still right."""

import contextlib
import fcntl
import json
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ptxtool.driver.headers import lookups
from ptxtool.support.cache import cache_dir, key_of, size_limit
from ptxtool.support.errors import InputError
from ptxtool.support.files import write_atomically

_LARGE, _IN_USE_SECONDS = 64 << 20, 60  # CUB takes that many bytes
_TIMES_THE_LIMIT = 2
_TICK, _TICK_OF_SECONDS = 20_000_000, 2_000_000_000  # of a file system's clock


class Headers(NamedTuple):
    path: str  # empty if they cannot be precompiled
    seal: list[int]  # which any change to the file breaks
    messages: str  # of their compile
    lookups: lookups.Lookups
    stamps: dict[str, lookups.Stamp]


def found_or_made(key: str, make: Callable[[], Headers | None]) -> Headers | None:
    """Of several compiles that want the same, one makes them and the others wait."""
    shared, own = (cache_dir() / "headers" / each for each in (key, key_of(key, os.getcwd())))
    if found := _current(shared) or _current(own):
        return found
    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError):
            shared.mkdir(parents=True, exist_ok=True)
            fcntl.flock(held.enter_context(open(shared / "lock", "w")), fcntl.LOCK_EX)
        if found := _current(shared) or _current(own):
            return found
        started = time.time_ns()
        found = make()
        if found and not any(_may_have_changed(each[0], started) for each in found.stamps.values()):
            with contextlib.suppress(OSError, InputError):
                return _keep(found, shared if all(map(os.path.isabs, found.lookups.read)) else own)
        return found


def is_kept(path: str) -> bool:
    return Path(path).is_relative_to(cache_dir() / "headers")


def seal_of(path: str) -> list[int]:
    return [(status := os.stat(path)).st_mtime_ns, status.st_size] if path else []


def _may_have_changed(changed: int, started: int) -> bool:
    return changed > started - (_TICK if changed % 1_000_000_000 else _TICK_OF_SECONDS)


def _current(folder: Path) -> Headers | None:
    with contextlib.suppress(OSError, ValueError, TypeError):
        name, own, messages, looked, stamps = json.loads((folder / "record.json").read_bytes())
        path = name and str(folder / name)
        found = Headers(path, own, messages, lookups.Lookups(*looked), stamps)
        if found.lookups.stamps() == stamps and own == seal_of(path):
            with contextlib.suppress(OSError):
                os.utime(folder)
            return found
    return None


def _keep(headers: Headers, folder: Path) -> Headers:
    folder.mkdir(exist_ok=True)
    if not _make_room(folder):
        return headers
    name = headers.path and f"{key_of(folder.name, headers.stamps)}.pch"  # ccache sees only that
    if name:
        shutil.move(headers.path, folder / name)
    path = name and str(folder / name)
    headers = headers._replace(path=path, seal=seal_of(path))
    write_atomically(folder / "record.json", json.dumps(headers._replace(path=name)).encode())
    return headers


def _make_room(new: Path) -> bool:
    """What a running build may be about to use stays."""
    for outdated in new.glob("*.pch"):
        outdated.unlink()
    room, entries = size_limit() * _TIMES_THE_LIMIT, []
    for path in new.parent.glob("*/*.pch"):
        with contextlib.suppress(OSError):
            entries.append((path.parent.stat().st_mtime, path.stat().st_size, path.parent))
    for used, size, folder in sorted(entries, reverse=True):
        if size > room - _LARGE and used < time.time() - _IN_USE_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
        else:
            room -= size
    return room >= _LARGE
