"""Find the one CUDA toolkit that all NVIDIA programs come from."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from ptxtool.support.cache import remembered
from ptxtool.support.errors import InputError, UsageError, message
from ptxtool.support.files import package_folders
from ptxtool.target.arch import LLVM_GENERATIONS, LLVM_NEWEST_PTX, Arch
lazy from ptxtool.support.process import run

CLONING = "--enable-func-clone-sc"
LINKS_TO = "pyptx-toolkit"  # in a folder that only has links to a toolkit, the link to its root
VERSIONS = ("12", "13")
INSTALL_CUDA_12 = "pip install 'ptxtool[cuda12]'"
# Where each version's wheels put ptxas. CUDA 12's have a folder each, beside that one.
_WHEELS = {"12": "cuda_nvcc", "13": "cu13"}
_BESIDE = ("cuda_runtime", "cuda_cccl", "cuda_profiler_api")
_AS_LIBRARIES = {
    "nvlink": "nvjitlink/lib/libnvJitLink.so.12",
    "fatbinary": "nvfatbin/lib/libnvfatbin.so.12",
}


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
    def is_in_pieces(self) -> bool:
        return self.root.name == _WHEELS["12"]

    @property
    def pieces(self) -> list[Path]:
        """The folders that have its `include` and `lib`."""
        others = map(self._beside, _BESIDE if self.is_in_pieces else ())
        return [*filter(None, others), self.root]

    def _beside(self, name: str) -> Path | None:
        places = (self.root.parent, *package_folders("nvidia"))
        return next((each / name for each in places if (each / name).exists()), None)

    @property
    def library_folders(self) -> list[Path]:
        return [piece / name for piece in self.pieces for name in ("lib64", "lib")]

    @property
    def device_runtime(self) -> Path | None:
        paths = (folder / "libcudadevrt.a" for folder in self.library_folders)
        return next(filter(Path.is_file, paths), None)

    def library_for(self, program: str) -> Path | None:
        """What does that program's work in CUDA 12's wheels."""
        name = _AS_LIBRARIES.get(program)
        return self._beside(name) if name and self.is_in_pieces else None

    def has(self, program: str) -> bool:
        return (self.root / "bin" / program).is_file() or bool(self.library_for(program))

    def program(self, name: str) -> Path:
        if not self.has(name):
            raise InputError(message(f"the CUDA toolkit in {self.root} has no {name}", self.advice))
        return self.root / "bin" / name

    @property
    def advice(self) -> str:
        """For when a part is missing. Parts of different toolkits do not mix."""
        return INSTALL_CUDA_12 if self.is_in_pieces else "give a full toolkit as --cuda-path"


def wheels_of(version: str, chosen_by: str) -> Path:
    """The root of the toolkit that pip has installed."""
    if (major := version.strip()) not in VERSIONS:
        raise UsageError(f"{chosen_by} is '{version}'; it can be {' or '.join(VERSIONS)}")
    for folder in package_folders("nvidia"):
        if (folder / _WHEELS[major] / "bin" / "ptxas").is_file():
            return folder / _WHEELS[major]
    install = INSTALL_CUDA_12 if major == "12" else "pip install nvidia-cuda-nvcc"
    raise InputError(message(f"CUDA {major} is missing", f"{install}, or set PTXTOOL_CUDA_PATH"))


def find_toolkit(explicit: Path | None = None) -> Toolkit:
    root, chosen_by = _locate(explicit)
    root = (root / LINKS_TO).readlink() if (root / LINKS_TO).is_symlink() else root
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
    if version := os.environ.get("PTXTOOL_CUDA_VERSION"):
        return wheels_of(version, "PTXTOOL_CUDA_VERSION"), "PTXTOOL_CUDA_VERSION"
    return wheels_of(VERSIONS[-1], ""), "the nvidia-cuda-nvcc wheel"


def _ask(ptxas: Path) -> tuple[str, list[str], int, bool]:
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
