"""Where the headers of CUDA C++ are: NVIDIA's, clang's wrappers for them, and the host's."""

import os
from pathlib import Path

from ptxtool.devicelib.flags import INCLUDE_DIR
from ptxtool.support.errors import InputError, message
from ptxtool.support.files import package_folders
from ptxtool.target.arch import LLVM_MAJOR
from ptxtool.toolkit.cuda import Toolkit
from ptxtool.toolkit.host_compiler import find_host_compiler

AROUND_THE_WRAPPERS = INCLUDE_DIR / "cuda"
AROUND_LIBRARIES = f"-iquote{INCLUDE_DIR / 'cuda_quoted'}"
WITHOUT_CURAND = f"-idirafter{INCLUDE_DIR / 'cuda_without_curand'}"


def clang_resources() -> Path:
    """clang's own headers with the wrappers among them. Zig's clang comes without those."""
    for folder in package_folders("clang_tidy"):
        resources = folder / "data" / "lib" / "clang" / str(LLVM_MAJOR)
        if resources.is_dir():
            return resources
    way_out = f"pip install 'clang-tidy=={LLVM_MAJOR}.*', which has them"
    raise InputError(message("clang's wrappers for CUDA's headers are missing", way_out))


def runtime_folders(toolkit: Toolkit) -> list[Path]:
    """The runtime's headers and CCCL. A toolkit with none borrows those of CUDA 13's wheels."""
    for folders in ([piece / "include" for piece in toolkit.pieces], _in_wheels()):
        if any((folder / "cuda_runtime.h").is_file() for folder in folders):
            return [each for f in folders for each in (f, f / "cccl") if each.is_dir()]
    raise InputError(message(f"the CUDA toolkit in {toolkit.root} has no headers", toolkit.advice))


def library_folders(toolkit: Toolkit) -> list[Path]:
    """Where cuRAND, cuBLAS, CUTLASS and their kin may be: in wheels, or in another toolkit."""
    folders = _in_wheels()
    if toolkit.is_in_pieces:
        folders[:0] = sorted(toolkit.root.parent.glob("cu[a-z]*/include"))
    for package in package_folders("cutlass_library"):
        folders += [package / "source" / "include", package / "source/tools/util/include"]
    homes = (os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda")
    folders += [Path(home, "include").absolute() for home in homes if home]
    known = runtime_folders(toolkit)
    return [each for each in dict.fromkeys(folders) if each.is_dir() and each not in known]


def _in_wheels() -> list[Path]:
    return [folder / "cu13" / "include" for folder in package_folders("nvidia")]


def version_macros(toolkit: Toolkit) -> list[str]:
    """Libraries turn features on by these, and without them take an old path in silence."""
    parts = zip(("MAJOR", "MINOR", "BUILD"), toolkit.version.split("."), strict=True)
    return [f"-D__CUDACC_VER_{name}__={number}" for name, number in parts]


def host_folders() -> list[str]:
    """Where the host's compiler looks, for what only host code includes, such as <omp.h>."""
    try:
        return find_host_compiler().folders
    except InputError:  # device code needs none
        return []
