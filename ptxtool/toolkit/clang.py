"""Find a clang whose bitcode llvmlite can read, and the flags that make it compile device code."""

import os
import re
import shutil
from pathlib import Path
from typing import Literal, NamedTuple

from ptxtool.arch import LLVM_MAJOR, Arch
from ptxtool.cache import remembered
from ptxtool.errors import InputError, message
from ptxtool.files import package_folders
from ptxtool.ir.module import TRIPLE
from ptxtool.legalize import by_value
from ptxtool.policy import Policy
from ptxtool.toolkit.process import run

Language = Literal["c", "c++", "cuda"]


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


def language_flags(
    clang: Clang, language: Language, ptx_version: int, *, libc: bool = True
) -> list[str]:
    """All that a compile needs, whatever its architecture and build type."""
    from ptxtool.runtime.headers import header_flags

    if language == "cuda":
        flags = ["-x", "cuda", "--cuda-device-only", "-fgpu-rdc", "-emit-llvm", "-nogpuinc"]
        # Without a path, clang would take its PTX version from whatever toolkit the machine has.
        flags += ["--cuda-path=/nonexistent"]
    else:
        flags = [f"--target={TRIPLE}", "-flto"]
    flags += ["-nogpulib", "-nostdlibinc", f"--cuda-feature=+ptx{ptx_version}"]
    if language != "c":
        flags += by_value.CLANG_FLAGS
    if clang.resource_dir:
        flags += [f"-resource-dir={clang.resource_dir}"]
    return flags + header_flags(language, libc=libc)


def arch_flags(language: Language, arch: Arch) -> list[str]:
    return [f"--offload-arch={arch}" if language == "cuda" else f"-march={arch}"]


def policy_flags(policy: Policy) -> list[str]:
    level = "-Os" if policy.optimization == "size" else f"-O{policy.speed_level}"
    # Objects always carry lines, for errors and remarks; the link decides what the image keeps.
    return [level, "-g" if policy.debug_info == "full" else "-gline-directives-only"]
