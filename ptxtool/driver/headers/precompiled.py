"""Precompile the headers that a source starts with, and keep them in the cache.

clang's object differs a little with precompiled headers: it has no debug information for their
using-declarations. So the inputs alone decide whether they are used, and with no cache they are
still made. The key has all of the front end's flags, and `lookups` knows when a file has changed.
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
from subprocess import CompletedProcess
from typing import NamedTuple

from ptxtool.devicelib.flags import INCLUDE_DIR
from ptxtool.driver import depfiles
from ptxtool.driver.dialects.words import flattened, grouped
from ptxtool.driver.headers import lookups
from ptxtool.driver.headers.preamble import Preamble
from ptxtool.support.cache import cache_dir, key_of, size_limit
from ptxtool.support.errors import InputError
from ptxtool.support.files import write_atomically
from ptxtool.support.process import run
from ptxtool.support.scratch import scratch_folder

_LARGE, _IN_USE_SECONDS = 64 << 20, 60  # CUB takes that many bytes
# The headers name their source, which has to exist for ccache and not depend on the cache.
_SOURCE = str(INCLUDE_DIR / "preamble.h")
# They concern only the object, the files beside it, or how messages look.
_OF_NO_EFFECT = re.compile(r"-M.*|-cuid=.*|-f(no-)?color-diagnostics|-ftime-trace.*")
# With these the result is no object, or clang has to see the headers themselves.
_RULED_OUT = re.compile(
    r"-(E|M|MM|H|v|###|(Xclang=-)?include-pch|imacros|-?save-temps.*|fmodules.*)|@.*"
)
_TICK, _TICK_OF_SECONDS = 20_000_000, 2_000_000_000  # of a file system's clock


class _Headers(NamedTuple):
    path: str  # empty if they cannot be precompiled
    checksum: int
    lookups: lookups.Lookups
    stamps: dict[str, lookups.Stamp]


def compile_after(
    preambles: Sequence[Preamble],
    launcher: Sequence[str],
    command: Sequence[str],
    files: Sequence[str],
) -> CompletedProcess[str]:
    """Run clang on the first of the preambles that can be precompiled, or on none."""
    for_headers = flattened([f for f in grouped(command) if not _OF_NO_EFFECT.fullmatch(f[0])])
    with scratch_folder() as scratch:
        for preamble in () if any(map(_RULED_OUT.fullmatch, command)) else preambles:
            if path := _precompiled(for_headers, preamble.includes, scratch):
                # In this spelling ccache takes it for any other flag, and needs no setting.
                using = ["-Xclang=-include-pch", f"-Xclang={path}"]
                using += [f"-Xclang=-preamble-bytes={preamble.size},1"] * bool(preamble.size)
                done = run([*launcher, *command, *using, *files])
                if not done.returncode and _SOURCE not in done.stdout:
                    depfiles.strike_out(_SOURCE, grouped(command))
                    return done
                break  # errors, and the way to a header, are told as without them
    return run([*launcher, *command, *files])


def _precompiled(clang: Sequence[str], includes: str, scratch: Path) -> str:
    # Users' templates are left alone, since they may depend on what is declared later.
    command = [*clang, "-S", "-Xclang=-emit-pch", *["-fpch-instantiate-templates"] * (not includes)]
    command += ["-fdebug-compilation-dir=.", "-fcoverage-compilation-dir=.", "-cuid=0"]
    command += ["-Wno-unused-command-line-argument", _SOURCE]
    # The driver's answer has what it took from the environment and from the machine too.
    key = key_of(run([*command, "-###", "-o", "-"]).stdout, _stamp_of(command[0]), includes)
    shared, own = (cache_dir() / "headers" / each for each in (key, key_of(key, os.getcwd())))
    if found := _current(shared) or _current(own):
        return found.path
    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError):
            shared.mkdir(parents=True, exist_ok=True)
            fcntl.flock(held.enter_context(open(shared / "lock", "w")), fcntl.LOCK_EX)
        if found := _current(shared) or _current(own):
            return found.path
        started = time.time_ns()
        if not (found := _build(command, includes, scratch)):
            return ""
        if not any(_may_have_changed(each[0], started) for each in found.stamps.values()):
            with contextlib.suppress(OSError, InputError):
                return _keep(found, shared if all(map(os.path.isabs, found.lookups.read)) else own)
        return found.path


def _stamp_of(program: str) -> object:
    status = os.stat(shutil.which(program) or program)
    return status.st_mtime_ns, status.st_size


def _may_have_changed(changed: int, started: int) -> bool:
    return changed > started - (_TICK if changed % 1_000_000_000 else _TICK_OF_SECONDS)


def _current(folder: Path) -> _Headers | None:
    with contextlib.suppress(OSError, ValueError, TypeError):
        path, checksum, looked, stamps = json.loads((folder / "record.json").read_bytes())
        found = _Headers(path and str(folder / path), checksum, lookups.Lookups(*looked), stamps)
        if found.lookups.stamps() == stamps and checksum == _checksum(found.path):
            with contextlib.suppress(OSError):
                os.utime(found.path)
            return found
    return None


def _checksum(path: str) -> int:
    return zlib.crc32(Path(path).read_bytes()) if path else 0


def _build(command: Sequence[str], includes: str, scratch: Path) -> _Headers | None:
    """None if clang refuses them. If it warns of them, it has to do so in every compile."""
    result, rule = scratch / "headers.pch", scratch / "headers.d"
    (scratch / "includes").write_text(includes)
    remapped = ["-Xclang=-remap-file", f"-Xclang={_SOURCE};{scratch / 'includes'}"]
    remapped += [f"-Xclang=-fmodules-embed-file={_SOURCE}"]  # or clang would find it changed
    done = run([*command, *remapped, "-v", "-MD", "-MF", rule, "-MT", "headers", "-o", result])
    verbose, _, messages = done.stdout.partition("End of search list.\n")
    if done.returncode:
        return None
    read = depfiles.prerequisites(os.fsdecode(rule.read_bytes()))
    looked, is_settled = lookups.of(read, verbose, command)
    path = str(result) if is_settled and not messages else ""
    return _Headers(path, _checksum(path), looked, looked.stamps())


def _keep(headers: _Headers, folder: Path) -> str:
    folder.mkdir(exist_ok=True)
    if not _make_room(folder):
        return headers.path
    name = headers.path and f"{key_of(folder.name, headers.stamps)}.pch"  # ccache sees only that
    if name:
        shutil.move(headers.path, folder / name)
    write_atomically(folder / "record.json", json.dumps(headers._replace(path=name)).encode())
    return name and str(folder / name)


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
