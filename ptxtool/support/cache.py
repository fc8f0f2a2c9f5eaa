"""A store of results by the hash of what made them, shared safely between processes."""

import contextlib
import functools
import hashlib
import json
import os
import re
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ptxtool.support.errors import InputError, UsageError
from ptxtool.support.files import private_folder, write_atomically

DEFAULT_LIMIT = "2G"
_SHARDS = 16


def cache_dir() -> Path:
    if chosen := os.environ.get("PTXTOOL_CACHE_DIR"):
        return Path(chosen).absolute()
    with contextlib.suppress(OSError, RuntimeError):
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ptxtool"
        if not folder.is_dir():
            folder.parent.mkdir(exist_ok=True, parents="XDG_CACHE_HOME" in os.environ)
            folder.mkdir(exist_ok=True)
        return folder
    return private_folder("cache")  # a container's user often has no home


def size_limit() -> int:
    text = os.environ.get("PTXTOOL_CACHE_SIZE") or DEFAULT_LIMIT
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT]?)(?:I?B)?", text.strip().upper())
    if not match:
        raise UsageError(f"PTXTOOL_CACHE_SIZE is '{text}'; give a size such as 500M or 2G")
    return int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " "))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:40]


def key_of(*parts: object) -> str:
    """A key for values whose repr says all about them."""
    return digest(repr(parts).encode(errors="surrogateescape"))


@functools.cache
def own_source_digest() -> str:
    """Changes with any code that could change a result, which is taken to be all of it."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return digest(b"".join(map(Path.read_bytes, sources)))


class Cache:
    """Entries are plain data behind a checksum. A damaged or missing one is a miss, and a
    folder that cannot be written only makes links slower."""

    def __init__(self, *, enabled: bool = True) -> None:
        self.folder = cache_dir() / "links" if enabled else None
        self._grown: set[Path] = set()

    def get(self, key: str) -> bytes | None:
        if not self.folder:
            return None
        path = f"{self.folder}/{key[0]}/{key}"
        try:
            with open(path, "rb") as file:
                stored = file.read()
        except OSError:
            return None
        with contextlib.suppress(OSError):
            os.utime(path)  # trim() drops what was used longest ago
        return stored[4:] if stored[:4] == _checksum(key, stored[4:]) else None

    def put(self, key: str, data: bytes) -> None:
        if self.folder:
            shard = self.folder / key[0]
            with contextlib.suppress(OSError, InputError):
                shard.mkdir(parents=True, exist_ok=True)
                write_atomically(shard / key, _checksum(key, data) + data)
                self._grown.add(shard)

    def trim(self) -> None:
        """Bring the shards that grew back within their share of the size limit."""
        for shard in self._grown:
            entries = []
            with contextlib.suppress(OSError):
                for entry in os.scandir(shard):
                    with contextlib.suppress(OSError):
                        entries.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
            room = size_limit() // _SHARDS
            for _, size, path in sorted(entries, reverse=True):
                room -= size
                if room < 0:
                    with contextlib.suppress(OSError):
                        os.unlink(path)


def _checksum(key: str, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key.encode())).to_bytes(4)


def program_stamp(program: str) -> tuple[int, int]:
    status = os.stat(shutil.which(program) or program)
    return status.st_mtime_ns, status.st_size


def remembered(question: str, about: Path, answer: Callable[[], Any]) -> Any:
    """A fact about an installed file, worked out again only when the file changes. An empty answer
    may come from a passing failure, and is not kept."""
    status = about.stat()
    key = key_of(question, str(about), status.st_size, status.st_mtime_ns, status.st_ino)
    cache = Cache()
    if not (stored := cache.get(key)):
        stored = json.dumps(found := answer()).encode()
        if found:
            cache.put(key, stored)
    return json.loads(stored)
