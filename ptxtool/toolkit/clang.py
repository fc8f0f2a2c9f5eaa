"""Find a clang whose bitcode llvmlite can read, and the flags that make it compile device code."""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from ptxtool.support.cache import remembered
from ptxtool.support.errors import InputError, InternalError, message
from ptxtool.support.files import package_folders
from ptxtool.support.process import run
from ptxtool.target.arch import LLVM_MAJOR


class Clang(NamedTuple):
    command: tuple[str, ...]
    chosen_by: str
    version: str
    resource_dir: Path | None = None  # set for Zig's clang, which does not find its own headers


def find_clang() -> Clang:
    chosen = os.environ.get("PTXTOOL_CLANG")
    if chosen == "builtin":
        return builtin_clang("PTXTOOL_CLANG")
    if chosen:
        return _chosen_clang(chosen)
    for name in (f"clang-{LLVM_MAJOR}", "clang"):
        path = shutil.which(name)
        if path and (version := version_of(path)).startswith(f"{LLVM_MAJOR}."):
            return Clang((path,), f"{name} on PATH", version)
    return builtin_clang(f"the ziglang wheel, as PATH has no clang {LLVM_MAJOR}")


def builtin_clang(chosen_by: str = "the ziglang wheel") -> Clang:
    for folder in package_folders("ziglang"):
        command = (str(folder / "zig"), "clang")
        return Clang(command, chosen_by, version_of(*command), folder / "lib")
    raise InputError(message("the built-in clang is missing", "pip install ziglang"))


def build_for_the_host(folder: Path, tool: str, *arguments: str) -> None:
    """Run the built-in clang or ld.lld on sources of our own."""
    done = run([builtin_clang().command[0], tool, *arguments], cwd=folder)
    if done.returncode:
        headline = "the emulator's own C does not build"
        raise InternalError(message(headline, *done.stdout.splitlines()[:20]))


def _chosen_clang(name: str) -> Clang:
    path = shutil.which(name)
    version = version_of(path) if path else ""
    way_out = f"name a clang {LLVM_MAJOR}, or 'builtin', or unset it"
    if not path or not version:
        raise InputError(message(f"PTXTOOL_CLANG is '{name}', which is not a clang", way_out))
    if int(version.split(".")[0]) > LLVM_MAJOR:
        headline = f"PTXTOOL_CLANG is clang {version}, whose bitcode LLVM {LLVM_MAJOR} cannot read"
        raise InputError(message(headline, way_out))
    return Clang((os.path.abspath(path),), "PTXTOOL_CLANG", version)


def version_of(*command: str) -> str:
    def ask() -> str:
        match = re.search(r"clang version (\d+\.\d+\.\d+)", run([*command, "--version"]).stdout)
        return match[1] if match else ""

    return str(remembered("clang", Path(command[0]), ask))
