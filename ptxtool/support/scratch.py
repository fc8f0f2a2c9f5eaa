"""Scratch folders. Each is locked while it is in use, so a later command can tell and remove one
that a killed command has left."""

import contextlib
import errno
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ptxtool.support.errors import InputError, InternalError, ToolError, message

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_PROBE = 1 << 20  # bytes


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    # Machines may share a folder, but not their locks.
    prefix = f"ptxtool-scratch-{os.uname().nodename[:64]}-"
    try:
        made = Path(tempfile.mkdtemp(prefix="ptxtool-"))
    except OSError as error:
        raise _no_room(error, os.environ.get("TMPDIR", "/tmp")) from None
    lock, _ = _opened_and_locked(made)
    folder = made.rename(made.with_name(made.name.replace("ptxtool-", prefix, 1)))
    try:
        _remove_abandoned(folder.parent, prefix)
        yield folder
    except (ToolError, OSError) as error:
        # With no room, a tool may say anything, or nothing.
        if cause := _lack_of_room(error, folder):
            others = error.args if isinstance(error, InputError) else ()
            raise InputError(*others, *_no_room(cause, folder.parent).args) from None
        raise
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os.close(lock)


def _opened_and_locked(folder: Path | str) -> tuple[int, bool]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return descriptor, False
    return descriptor, True


def _remove_abandoned(parent: Path, prefix: str) -> None:
    with contextlib.suppress(OSError):
        for name in (each for each in os.listdir(parent) if each.startswith(prefix)):
            with contextlib.suppress(OSError):
                descriptor, is_abandoned = _opened_and_locked(parent / name)
                if is_abandoned and os.fstat(descriptor).st_uid == os.getuid():
                    shutil.rmtree(parent / name, ignore_errors=True)
                os.close(descriptor)


def _lack_of_room(error: ToolError | OSError, folder: Path) -> OSError | None:
    if isinstance(error, OSError):
        return error if error.errno in _NO_ROOM else None
    try:
        if isinstance(error, InputError | InternalError):
            (folder / "probe").write_bytes(bytes(_PROBE))
    except OSError as cause:
        return cause
    return None


def _no_room(error: OSError, where: Path | str) -> InputError:
    headline = f"cannot write scratch files in {where}: {error.strerror}"
    return InputError(message(headline, "make room there, or set TMPDIR to another folder"))
