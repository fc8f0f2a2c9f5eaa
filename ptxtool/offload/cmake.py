"""What pyptx_enable_offload_lto asks about a project's compiler."""

from collections.abc import Sequence
from pathlib import Path

from ptxtool.inputs.search import find_file
from ptxtool.offload import flags
from ptxtool.offload.installation import installation_of
from ptxtool.support.errors import InputError, message
from ptxtool.toolkit.cuda import Toolkit


def settings(model: str, compiler: Path, toolkit: Toolkit) -> dict[str, Sequence[str]]:
    """`model` is OPENMP, or CUDA for anything that the host's compiler need not know about."""
    found: dict[str, Sequence[str]] = {
        "HEADERS": [str(each / "include") for each in toolkit.pieces]
    }
    if model == "OPENMP":
        llvm = installation_of(compiler)
        if not llvm.openmp_runtime():
            raise llvm.no_openmp_runtime()
        llvm.openmp_toolkit(toolkit)
        found["OPENMP_FLAGS"] = flags.openmp_flags(toolkit)
        # Distributions keep each LLVM's libomptarget where the loader does not look.
        found["OPENMP_LINK_FLAGS"] = [
            "-fopenmp",
            f"--cuda-path={toolkit.root}",
            f"-Wl,-rpath,{llvm.libraries}",
        ]
    else:
        found["CUDA_RUNTIME"] = [str(_library(toolkit, "libcudart_static.a"))]
        shared = f"libcudart.so.{toolkit.version.partition('.')[0]}"  # the wheel has no other name
        found["SHARED_CUDA_RUNTIME"] = [
            str(find_file([shared], toolkit.library_folders) or "cudart")
        ]
    return {f"OFFLOAD_{name}": value for name, value in found.items()}


def _library(toolkit: Toolkit, name: str) -> Path:
    if found := find_file([name], toolkit.library_folders):
        return found
    headline = f"the CUDA toolkit in {toolkit.root} has no {name}"
    raise InputError(message(headline, toolkit.advice))
