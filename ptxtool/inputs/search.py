"""Find the libraries that -l names, and those of a sysroot."""

from collections.abc import Sequence
from pathlib import Path
lazy from shutil import which

from ptxtool.support.errors import InputError, message
lazy from ptxtool.support.process import run

# What these stand for on a host is part of the default library here, or absent from any GPU.
_IN_DEFAULT_LIBRARY = {"c", "m", "c++", "c++abi", "stdc++", "gcc", "gcc_s", "atomic"}
_IN_DEFAULT_LIBRARY |= {"pthread", "dl", "rt"}
_SYSROOT_FOLDERS = ("lib/nvptx64-nvidia-cuda", "lib", "usr/lib")


def sysroot_folders(sysroot: Path) -> list[Path]:
    if not sysroot.is_dir():
        raise InputError(f"the sysroot {sysroot} is not a folder")
    return [sysroot / folder for folder in _SYSROOT_FOLDERS]


def find_file(names: Sequence[str], folders: Sequence[Path]) -> Path | None:
    return next((f / name for f in folders for name in names if (f / name).is_file()), None)


def find_library(name: str, folders: Sequence[Path], *, has_defaults: bool) -> Path | None:
    """None if the default library stands in for it."""
    names = [name[1:]] if name.startswith(":") else [f"lib{name}.a", f"lib{name}.bc"]
    found = find_file(names, folders)
    if found or (has_defaults and name in _IN_DEFAULT_LIBRARY):
        return found
    searched = f"in {', '.join(map(str, folders))}" if folders else "nowhere"
    raise InputError(
        message(
            f"cannot find the library -l{name}",
            f"looked for {' or '.join(names)} {searched}; give its folder with -L",
        )
    )


def is_only_the_hosts(name: str, folders: Sequence[Path]) -> bool:
    """Whether -lNAME stands for a library that the host's linker finds, and we do not."""
    if find_file([f"lib{name}.so"], folders):
        return True
    if name in _IN_DEFAULT_LIBRARY or find_file([f"lib{name}.a", f"lib{name}.bc"], folders):
        return False
    asked = (["cc", f"-print-file-name=lib{name}{suffix}"] for suffix in (".so", ".a"))
    return bool(which("cc")) and any(run(each).stdout.startswith("/") for each in asked)
