"""What clang is told about a source's language, architecture and build type."""

import os
import re
from collections.abc import Sequence

from ptxtool.devicelib.flags import Language, common_flags, standalone_flags
from ptxtool.driver.headers import folders
from ptxtool.legalize import marks
from ptxtool.policy import Policy
from ptxtool.target.arch import Arch
from ptxtool.toolkit.clang import Clang
from ptxtool.toolkit.cuda import Toolkit
from ptxtool.toolkit.host_compiler import HostCompiler

# As Linux on Arm has them.
_UNSIGNED_CHARACTERS = ["-funsigned-char", "-Xclang=-fwchar-type=int", "-Xclang=-fno-signed-wchar"]
# What nvcc takes without a word, and clang warns of or refuses.
_AS_LENIENT_AS_NVCC = """
    cuda-compat vla-cxx-extension register deprecated-literal-operator c++11-narrowing
    reserved-user-defined-literal missing-template-arg-list-after-template-kw invalid-constexpr
    undefined-internal implicit-const-int-float-conversion
"""


def language_flags(
    clang: Clang, language: Language, toolkit: Toolkit, *, libc: bool = True, host: str = ""
) -> list[str]:
    """For device code alone, whatever its architecture and build type. `host` is the processor
    that launches the kernels, if it is not this machine's."""
    if language == "cuda":
        flags = _cuda_over_our_library(toolkit, libc)
    else:
        flags = standalone_flags(clang, language, toolkit.ptx_version, libc=libc)
    if re.match(r"aarch64|arm", (host or os.uname().machine).lower()):
        flags += _UNSIGNED_CHARACTERS
    return flags


def _cuda(toolkit: Toolkit) -> list[str]:
    flags = ["-xcuda", "-emit-llvm", "-nogpuinc", "--include=__clang_cuda_runtime_wrapper.h"]
    # Without a path, clang would take its PTX version from whatever toolkit the machine has.
    flags += ["--cuda-path=/nonexistent", f"-resource-dir={folders.clang_resources()}"]
    # Given a version that it knows, clang has <<<...>>> call the runtime as it is since CUDA 10.
    flags += ["-Xclang=-target-sdk-version=12.0", *folders.version_macros(toolkit)]
    flags += [f"-Wno-{each}" for each in _AS_LENIENT_AS_NVCC.split()]
    # A function may end without returning its value, if nothing uses that.
    return [*flags, "-fno-strict-return", folders.AROUND_LIBRARIES]


def _cuda_over_our_library(toolkit: Toolkit, libc: bool) -> list[str]:
    flags = [*_cuda(toolkit), "--cuda-device-only", "-fgpu-rdc"]
    flags += [f"-cxx-isystem{folders.AROUND_THE_WRAPPERS}"]
    flags += common_flags("cuda", toolkit.ptx_version, libc)
    flags += [f"-cxx-isystem{each}" for each in folders.runtime_folders(toolkit)]
    # -nostdinc would hide the wrappers too.
    last = folders.host_folders() if libc else [str(folders.clang_resources() / "include")]
    flags += [f"-idirafter{each}" for each in (*folders.library_folders(toolkit), *last)]
    return [*flags, folders.WITHOUT_CURAND]


def both_sides_flags(toolkit: Toolkit, host: HostCompiler, gpus: Sequence[Arch]) -> list[str]:
    """For each pass over a file whose host code is kept. All of them use the host's own headers."""
    flags = [*_cuda(toolkit), "-target", host.triple, "-nogpulib", "-nostdlibinc"]
    # GCC and nvcc name templates as clang did up to this version.
    flags += ["-fclang-abi-compat=17", "-Wno-unknown-warning-option"]
    flags += ["-U__CUDA_ARCH_LIST__", architecture_list(gpus)]  # clang's has only its own pass
    ahead = folders.AROUND_THE_WRAPPERS, *folders.runtime_folders(toolkit)
    flags += [f"-isystem{each}" for each in ahead]
    of_cxx = [each for each in host.folders if "/c++/" in f"{each}/"]
    flags += [f"-stdlib++-isystem{each}" for each in of_cxx]
    # A compiler's own folder, which has <omp.h>, must not hide what clang has for itself.
    rest = sorted((f for f in host.folders if f not in of_cxx), key=lambda each: "/lib" in each)
    flags += [f"-idirafter{each}" for each in (*folders.library_folders(toolkit), *rest)]
    return [*flags, folders.WITHOUT_CURAND]


def device_side_flags(toolkit: Toolkit, *, is_relocatable: bool) -> list[str]:
    flags = ["--cuda-device-only", f"--cuda-feature=+ptx{toolkit.ptx_version}"]
    # The host's long double has that size, and a structure with one has to agree.
    flags += [*marks.front_end_flags("cuda"), "-Xclang=-mlong-double-128"]
    return flags + ["-fgpu-rdc"] * is_relocatable


def host_side_flags(*, is_relocatable: bool) -> list[str]:
    """Only in this mode does clang list what the host registers, and leave the rest to us."""
    flags = ["--cuda-host-only", "-fgpu-rdc", "--offload-new-driver"]
    flags += ["--include=__ptxtool/registration.h"]
    return [*flags, "-D__PTXTOOL_RELOCATABLE__" if is_relocatable else "-U__CLANG_RDC__"]


def architecture_list(gpus: Sequence[Arch]) -> str:
    numbers = sorted({each.number for each in gpus})
    return f"-D__CUDA_ARCH_LIST__={','.join(f'{each}0' for each in numbers)}"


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
