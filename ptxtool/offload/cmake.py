"""What pyptx_enable_offload_lto asks about a project's compiler."""

import os
from collections.abc import Sequence
from pathlib import Path

from ptxtool.inputs.search import find_file
from ptxtool.offload import flags
from ptxtool.offload.installation import Installation, installation_of
from ptxtool.support.cache import remembered
from ptxtool.support.errors import InputError, message
from ptxtool.support.process import run
from ptxtool.target.arch import LLVM_MAJOR
from ptxtool.toolkit.cuda import Toolkit


def settings(model: str, compiler: Path, toolkit: Toolkit, root: Path) -> dict[str, Sequence[str]]:
    """`model` is CUDA, OPENMP, or LINK for a target whose device code is compiled elsewhere."""
    llvm = installation_of(compiler)
    found: dict[str, Sequence[str]] = {
        "LINK_FLAGS": flags.link_flags(root),
        "CUDA_PATH": [str(toolkit.root)],
        "HEADERS": [str(piece / "include") for piece in toolkit.pieces],
        "OLDEST_GPU": [str(toolkit.architectures[0])],
    }
    if model == "OPENMP":
        if not llvm.openmp_runtime():
            raise llvm.no_openmp_runtime()
        llvm.openmp_toolkit(toolkit)
        found |= {"OPENMP_FLAGS": flags.openmp_flags(toolkit), "RPATH": [str(llvm.libraries)]}
    else:
        found["CUDA_FLAGS"] = flags.cuda_flags(toolkit)
        found["CUDA_RUNTIME"] = [str(_library(toolkit, "libcudart_static.a"))]
        shared = f"libcudart.so.{toolkit.version.partition('.')[0]}"  # the wheel has no other name
        found["SHARED_CUDA_RUNTIME"] = [
            str(find_file([shared], toolkit.library_folders) or "cudart")
        ]
    if model == "CUDA":
        question = f"CUDA {toolkit.version} in {toolkit.root}"
        remembered(question, llvm.clang, lambda: _try_cuda(llvm, toolkit))
    return {f"OFFLOAD_{name}": value for name, value in found.items()}


def _library(toolkit: Toolkit, name: str) -> Path:
    if found := find_file([name], toolkit.library_folders):
        return found
    headline = f"the CUDA toolkit in {toolkit.root} has no {name}"
    raise InputError(message(headline, toolkit.advice))


def _try_cuda(llvm: Installation, toolkit: Toolkit) -> bool:
    """Each release of CUDA changes headers that clang's wrappers include."""
    gpu = ["--cuda-device-only", f"--offload-arch={toolkit.architectures[0]}"]
    empty = ["-fsyntax-only", "-x", "cuda", os.devnull]
    done = run([llvm.clang, "--driver-mode=g++", *flags.cuda_flags(toolkit), *gpu, *empty])
    if done.returncode:
        raise InputError(
            message(
                f"{llvm} cannot compile with the headers of CUDA {toolkit.version}",
                *[line for line in done.stdout.splitlines() if "error" in line][:1],
                f"apt install clang-{LLVM_MAJOR} clang-tools-{LLVM_MAJOR}, or the like;"
                " or set PyPTX_CUDA_PATH to a toolkit that this clang knows",
            )
        )
    return True
