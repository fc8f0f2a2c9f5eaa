"""The clang flags that put the device headers in view. They are the same for every compiler."""

from pathlib import Path
from typing import Literal

from ptxtool.toolkit.zig import zig_lib

INCLUDE_DIR = Path(__file__).parents[1] / "runtime" / "include"


def header_flags(language: Literal["c", "c++", "cuda"], *, libc: bool = True) -> list[str]:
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
