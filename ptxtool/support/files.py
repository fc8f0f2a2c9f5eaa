"""Where the installation keeps its data, and how results reach the disk."""

import errno
import os
from importlib.util import find_spec
from pathlib import Path

from ptxtool.support.errors import InputError, message

_MAX_LINKS = 40
_PACKAGE = Path(__file__).parents[1]
# A wheel holds cmake/ and toolchains/ inside the package; a checkout holds them beside it.
DATA_ROOT = _PACKAGE / "data" if (_PACKAGE / "data" / "toolchains").is_dir() else _PACKAGE.parent


def package_folders(name: str) -> list[Path]:
    """The folders of an installed package, found without importing it."""
    spec = find_spec(name)
    return [Path(folder) for folder in (spec and spec.submodule_search_locations) or ()]


def read_input(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            # A pipe or a device has no size to ask for, so it is read up to the limit.
            size = os.fstat(file.fileno()).st_size
            data = b"" if size > limit else file.read(size or limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if max(size, len(data)) > limit:
        raise InputError(f"{path} is larger than the limit of {limit >> 20} MiB")
    return data


def private_folder(purpose: str) -> Path:
    """The user's own, among the machine's temporary files."""
    import tempfile

    folder = Path(tempfile.gettempdir(), f"ptxtool-{purpose}-{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        way_out = "remove it, or set TMPDIR to a folder of your own"
        raise InputError(message(f"{folder} is open to other users", way_out))
    return folder


def write_atomically(path: Path, data: bytes, *, executable: bool = False) -> None:
    """Readers see the old file or the new one, whenever this process dies. A symbolic link stays,
    and what it leads to is written."""
    try:
        target = _behind_links(path)
        if isinstance(target, int) or target.is_char_device() or target.is_fifo():
            with open(target, "wb", closefd=not isinstance(target, int)) as file:
                file.write(data)
        else:
            _replace(target, data, 0o777 if executable else 0o666)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _behind_links(path: Path) -> Path | int:
    """A number for one of our descriptors, such as /dev/stdout: the shell may be appending."""
    for _ in range(_MAX_LINKS):
        if not path.is_symlink():
            return path
        if path.parent.resolve() == Path("/proc/self/fd").resolve():
            return int(path.name)
        path = path.parent / path.readlink()
    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))


def _replace(path: Path, data: bytes, mode: int) -> None:
    partial = path.with_name(f".ptxtool-{os.urandom(8).hex()}")
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        partial.replace(path)
    finally:
        if os.path.lexists(partial):
            partial.unlink()
