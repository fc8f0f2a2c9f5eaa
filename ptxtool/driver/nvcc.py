"""Compile a .cu file to PTX with nvcc, for the sources that only its front end accepts."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from ptxtool.driver import cuda_headers
from ptxtool.driver.command import Compile
from ptxtool.support.errors import InputError, message
from ptxtool.target.arch import Arch
from ptxtool.toolkit.cuda import find_toolkit


def command(job: Compile, arch: Arch, flags: Sequence[str], result: Path) -> list[str]:
    toolkit = find_toolkit(job.cuda_path)
    if not toolkit.has("nvcc"):
        way_out = "give a full toolkit as --cuda-path, or compile the file with clang"
        raise InputError(message(f"the CUDA toolkit in {toolkit.root} has no nvcc", way_out))
    own = ["-x", "cu", "-ptx", "-rdc=true", f"-arch={arch}", "-forward-unknown-to-host-compiler"]
    # As in clang's objects, there are always lines, and the link decides what the image keeps.
    own.append("-G" if "-g" in job.own_flags else "-lineinfo")
    own += [f"-Xcompiler={flag}" for flag in job.own_flags if flag == "-funsigned-char"]
    if not any(flag.startswith(("-ccbin", "--compiler-bindir")) for flag in flags):
        own += _host_compiler(job.source)
    # Last, so that another toolkit's folder cannot hide the headers of nvcc's own.
    own += [f"-Xcompiler=-idirafter{folder}" for folder in cuda_headers.library_folders(toolkit)]
    return [str(toolkit.program("nvcc")), *own, *flags, "-o", str(result), job.source_argument]


def _host_compiler(source: Path) -> list[str]:
    """nvcc preprocesses with one, and looks only for GCC."""
    if os.environ.get("NVCC_CCBIN") or shutil.which("g++"):
        return []
    if other := shutil.which("c++") or shutil.which("clang++"):
        return ["-ccbin", other]
    headline = f"nvcc cannot compile {source} without a host C++ compiler"
    raise InputError(message(headline, "install g++, or name a compiler with -ccbin"))
