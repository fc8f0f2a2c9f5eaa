"""The clang flags that compile for the device, with the device library's headers in view."""

from pathlib import Path
from typing import Literal

from ptxtool.legalize import marks
from ptxtool.target.arch import TRIPLE
from ptxtool.toolkit.clang import Clang
from ptxtool.toolkit.zig import zig_lib

Language = Literal["c", "c++", "cuda"]
INCLUDE_DIR = Path(__file__).parent / "include"
# What an older clang knows. It would complain of a later version, and then lack most built-ins.
_NEWEST_PTX = {15: 75, 16: 78, 17: 81, 18: 83, 19: 85, 20: 87, 21: 88}


def standalone_flags(
    clang: Clang, language: Literal["c", "c++"], ptx_version: int, *, libc: bool = True
) -> list[str]:
    ptx_version = min(
        ptx_version, _NEWEST_PTX.get(int(clang.version.partition(".")[0]), ptx_version)
    )
    # distcc overlooks --target=, and does not send out a compile with -flto.
    flags = ["-target", TRIPLE, "-emit-llvm", *common_flags(language, ptx_version, libc)]
    return flags + ([f"-resource-dir={clang.resource_dir}"] if clang.resource_dir else [])


def common_flags(language: Language, ptx_version: int, libc: bool) -> list[str]:
    flags = ["-nogpulib", "-nostdlibinc", f"--cuda-feature=+ptx{ptx_version}"]
    return flags + marks.front_end_flags(language) + _header_flags(language, libc=libc)


def _header_flags(language: Language, *, libc: bool) -> list[str]:
    """Include paths and macros. A user's -I and -isystem are searched first."""
    # These two options come after the user's -isystem and before clang's own headers.
    if language == "c":
        flags = ["-Xclang=-c-isystem", f"-Xclang={INCLUDE_DIR / 'gpu'}"]
    else:
        flags = [f"-cxx-isystem{INCLUDE_DIR / 'gpu'}"]
    if language != "cuda":
        flags += [f"--include={INCLUDE_DIR / 'gpu' / '__ptxtool_builtins.h'}"]
    if not libc:
        return flags
    if language == "cuda":
        flags += [f"-cxx-isystem{INCLUDE_DIR / 'libc_for_kernels'}"]
    else:
        flags += [f"--include={INCLUDE_DIR / 'libc' / '__ptxtool' / 'printf.h'}"]
    flags += _c_library_flags()
    return flags if language == "c" else flags + _cxx_library_flags(language)


def _c_library_flags() -> list[str]:
    # riscv64 has the integer types of nvptx64. Our own directory overrides what differs.
    musl = zig_lib() / "libc" / "include"
    directories = [INCLUDE_DIR / "libc", musl / "riscv64-linux-musl", musl / "generic-musl"]
    return [f"-idirafter{directory}" for directory in directories]


def _cxx_library_flags(language: str) -> list[str]:
    # libc++ has to precede clang's headers. Of the two options that put it there, only the first
    # precedes clang's wrappers for CUDA, and only the second obeys -nostdinc++.
    option = "-cxx-isystem" if language == "cuda" else "-stdlib++-isystem"
    lib = zig_lib()
    directories = [INCLUDE_DIR / "libcxx", lib / "libcxx/include", lib / "libcxxabi/include"]
    return ["-D_GNU_SOURCE", *(f"{option}{directory}" for directory in directories)]
