"""Where the installation keeps its data, and how results reach the disk."""

import os
from importlib.util import find_spec
from pathlib import Path

from ptxtool.errors import InputError

_PACKAGE = Path(__file__).parent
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


def write_atomically(path: Path, data: bytes, *, executable: bool = False) -> None:
    """Readers see the old file or the new one, whenever this process dies."""
    partial = path.with_name(f".ptxtool-{os.urandom(8).hex()}")
    try:
        if path.is_char_device() or path.is_fifo():  # renaming would replace /dev/null
            path.write_bytes(data)
            return
        mode = 0o777 if executable else 0o666
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        partial.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if os.path.lexists(partial):
            partial.unlink()
