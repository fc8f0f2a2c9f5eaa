"""Find a clang whose bitcode llvmlite can read, and the flags that make it compile device code."""

import os
import re
import shutil
from pathlib import Path
from typing import Literal, NamedTuple

from ptxtool.arch import LLVM_MAJOR, TRIPLE, Arch
from ptxtool.cache import remembered
from ptxtool.errors import InputError, InternalError, message
from ptxtool.files import package_folders
from ptxtool.legalize import marks
from ptxtool.policy import Policy
from ptxtool.process import run
from ptxtool.toolkit.cuda import Toolkit

Language = Literal["c", "c++", "cuda"]

# What an older clang knows. It would complain of a later version, and then lack most built-ins.
_NEWEST_PTX = {15: 75, 16: 78, 17: 81, 18: 83, 19: 85, 20: 87, 21: 88}
# As Linux on Arm has them.
_UNSIGNED_CHARACTERS = ["-funsigned-char", "-Xclang=-fwchar-type=int", "-Xclang=-fno-signed-wchar"]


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


def language_flags(
    clang: Clang, language: Language, toolkit: Toolkit, *, libc: bool = True, host: str = ""
) -> list[str]:
    """All that a user's source needs, whatever its architecture and build type. `host` is the
    processor that launches the kernels, if it is not this machine's."""
    if language == "cuda":
        flags = _cuda_flags(toolkit, libc)
    else:
        flags = standalone_flags(clang, language, toolkit.ptx_version, libc=libc)
    if re.match(r"aarch64|arm", (host or os.uname().machine).lower()):
        flags += _UNSIGNED_CHARACTERS
    return flags


def standalone_flags(
    clang: Clang, language: Literal["c", "c++"], ptx_version: int, *, libc: bool = True
) -> list[str]:
    ptx_version = min(
        ptx_version, _NEWEST_PTX.get(int(clang.version.partition(".")[0]), ptx_version)
    )
    # distcc overlooks --target=, and does not send out a compile with -flto.
    flags = ["-target", TRIPLE, "-emit-llvm", *_common_flags(language, ptx_version, libc)]
    return flags + ([f"-resource-dir={clang.resource_dir}"] if clang.resource_dir else [])


def _cuda_flags(toolkit: Toolkit, libc: bool) -> list[str]:
    from ptxtool.toolkit import cuda_headers

    resources = cuda_headers.clang_resources()
    flags = ["-xcuda", "--cuda-device-only", "-fgpu-rdc", "-emit-llvm", "-nogpuinc"]
    # Without a path, clang would take its PTX version from whatever toolkit the machine has.
    flags += ["--cuda-path=/nonexistent", f"-resource-dir={resources}"]
    flags += [f"-cxx-isystem{cuda_headers.AROUND_THE_WRAPPERS}"]
    flags += _common_flags("cuda", toolkit.ptx_version, libc)
    flags += ["--include=__clang_cuda_runtime_wrapper.h", "-Wno-cuda-compat"]
    # Given a version that it knows, clang has <<<...>>> call the runtime as it is since CUDA 10.
    flags += ["-Xclang=-target-sdk-version=12.0", *cuda_headers.version_macros(toolkit)]
    flags += [f"-cxx-isystem{folder}" for folder in cuda_headers.runtime_folders(toolkit)]
    # -nostdinc would hide the wrappers too.
    last = cuda_headers.host_folders() if libc else [str(resources / "include")]
    flags += [f"-idirafter{each}" for each in (*cuda_headers.library_folders(toolkit), *last)]
    return [*flags, cuda_headers.AROUND_LIBRARIES, cuda_headers.WITHOUT_CURAND]


def _common_flags(language: Language, ptx_version: int, libc: bool) -> list[str]:
    from ptxtool.toolkit.headers import header_flags

    flags = ["-nogpulib", "-nostdlibinc", f"--cuda-feature=+ptx{ptx_version}"]
    return flags + marks.front_end_flags(language) + header_flags(language, libc=libc)


def arch_flags(language: Language, arch: Arch) -> list[str]:
    # clang has no name for a family, so it gets the family's first GPU and the family's features.
    known = arch._replace(suffix="") if arch.suffix == "f" else arch
    flags = [f"--offload-arch={known}" if language == "cuda" else f"-march={known}"]
    if arch.suffix == "f":
        flags += ["-Xclang=-target-feature", f"-Xclang=+{arch}"]
    if arch.suffix == "a":
        flags += [f"-D__CUDA_ARCH_SPECIFIC__={arch.number}0"]
    if arch.suffix:
        flags += [f"-D__CUDA_ARCH_FAMILY_SPECIFIC__={arch.number}0"]
    return flags


def policy_flags(policy: Policy) -> list[str]:
    level = "-Os" if policy.optimization == "size" else f"-O{policy.speed_level}"
    # Objects always carry lines, for errors and remarks; the link decides what the image keeps.
    return [level, "-g" if policy.debug_info == "full" else "-gline-directives-only"]
