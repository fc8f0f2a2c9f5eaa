"""What clang is told about a source's language, architecture and build type."""

import os
import re

from ptxtool.devicelib.flags import Language, common_flags, standalone_flags
from ptxtool.driver import cuda_headers
from ptxtool.policy import Policy
from ptxtool.target.arch import Arch
from ptxtool.toolkit.clang import Clang
from ptxtool.toolkit.cuda import Toolkit

# As Linux on Arm has them.
_UNSIGNED_CHARACTERS = ["-funsigned-char", "-Xclang=-fwchar-type=int", "-Xclang=-fno-signed-wchar"]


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


def _cuda_flags(toolkit: Toolkit, libc: bool) -> list[str]:
    resources = cuda_headers.clang_resources()
    flags = ["-xcuda", "--cuda-device-only", "-fgpu-rdc", "-emit-llvm", "-nogpuinc"]
    # Without a path, clang would take its PTX version from whatever toolkit the machine has.
    flags += ["--cuda-path=/nonexistent", f"-resource-dir={resources}"]
    flags += [f"-cxx-isystem{cuda_headers.AROUND_THE_WRAPPERS}"]
    flags += common_flags("cuda", toolkit.ptx_version, libc)
    flags += ["--include=__clang_cuda_runtime_wrapper.h", "-Wno-cuda-compat"]
    # Given a version that it knows, clang has <<<...>>> call the runtime as it is since CUDA 10.
    flags += ["-Xclang=-target-sdk-version=12.0", *cuda_headers.version_macros(toolkit)]
    flags += [f"-cxx-isystem{folder}" for folder in cuda_headers.runtime_folders(toolkit)]
    # -nostdinc would hide the wrappers too.
    last = cuda_headers.host_folders() if libc else [str(resources / "include")]
    flags += [f"-idirafter{each}" for each in (*cuda_headers.library_folders(toolkit), *last)]
    return [*flags, cuda_headers.AROUND_LIBRARIES, cuda_headers.WITHOUT_CURAND]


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
