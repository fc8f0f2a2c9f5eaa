"""Find the one CUDA toolkit that all NVIDIA programs come from."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from ptxtool.arch import LLVM_GENERATIONS, LLVM_NEWEST_PTX, Arch
from ptxtool.cache import remembered
from ptxtool.errors import InputError, message
from ptxtool.files import package_folders

CLONING = "--enable-func-clone-sc"


class Toolkit(NamedTuple):
    root: Path
    chosen_by: str
    version: str
    architectures: tuple[Arch, ...]  # known to both ptxas and LLVM, oldest first
    ptx_version: int  # the newest that both know: 88 is 8.8
    can_clone: bool  # ptxas can give each kernel of a relocatable cubin its own copy of a function
    ptxas_launcher: tuple[str, ...] = ()  # such as sccache

    @property
    def libdevice(self) -> Path:
        return self.root / "nvvm" / "libdevice" / "libdevice.10.bc"

    @property
    def library_folders(self) -> list[Path]:
        return [self.root / "lib64", self.root / "lib"]

    @property
    def device_runtime(self) -> Path | None:
        paths = (folder / "libcudadevrt.a" for folder in self.library_folders)
        return next(filter(Path.is_file, paths), None)

    def has(self, program: str) -> bool:
        return (self.root / "bin" / program).is_file()

    def program(self, name: str) -> Path:
        if not self.has(name):
            raise InputError(
                message(
                    f"the CUDA toolkit in {self.root} has no {name}",
                    "programs of different toolkits do not mix: give a full toolkit as",
                    "--cuda-path, or write a .cubin or .ptx from bitcode, which needs only ptxas",
                )
            )
        return self.root / "bin" / name


def find_toolkit(explicit: Path | None = None) -> Toolkit:
    root, chosen_by = _locate(explicit)
    ptxas = root / "bin" / "ptxas"
    if not ptxas.is_file():
        raise InputError(
            message(
                f"{root} ({chosen_by}) is not a CUDA toolkit: it has no bin/ptxas",
                "give the folder above bin/, or none to use the toolkit that came with ptxtool",
            )
        )
    version, names, ptx_version, can_clone = remembered("about ptxas", ptxas, lambda: _ask(ptxas))
    known = {arch for arch in map(Arch.named, names) if arch and arch.number in LLVM_GENERATIONS}
    ptx_version = min(ptx_version, LLVM_NEWEST_PTX)
    return Toolkit(root, chosen_by, version, tuple(sorted(known)), ptx_version, can_clone)


def _locate(explicit: Path | None) -> tuple[Path, str]:
    if explicit:
        return explicit.absolute(), "--cuda-path"
    if chosen := os.environ.get("PTXTOOL_CUDA_PATH"):
        return Path(chosen).absolute(), "PTXTOOL_CUDA_PATH"
    for folder in package_folders("nvidia"):
        if (folder / "cu13" / "bin" / "ptxas").is_file():
            return folder / "cu13", "the nvidia-cuda-nvcc wheel"
    raise InputError(
        message("no CUDA toolkit found", "pip install nvidia-cuda-nvcc, or set PTXTOOL_CUDA_PATH")
    )


def _ask(ptxas: Path) -> tuple[str, list[str], int, bool]:
    from ptxtool.process import run

    version = re.search(r"V(\d+\.\d+\.\d+)", run([ptxas, "--version"]).stdout)
    # CUDA 12 has no --list-arch, and CUDA 13's leaves out the a and f variants.
    manual = run([ptxas, "--help"]).stdout
    names = re.findall(r"'(sm_\w+)'", manual)
    # Nor has it --list-version, but it names its newest when it is shown a newer one.
    refusal = run([ptxas, "--input-as-string", ".version 99.9\n.target sm_75", "-o", os.devnull])
    newest = re.search(r"current version is '(\d+)\.(\d)'", refusal.stdout)
    if not (version and names and newest):
        raise InputError(f"{ptxas} does not answer as the ptxas of CUDA 12 or newer does")
    return version[1], names, int(newest[1] + newest[2]), CLONING in manual
