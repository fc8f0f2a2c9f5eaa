"""The user's LLVM: its linker wrapper, and its OpenMP device runtime."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.inputs.search import find_file
from ptxtool.support.errors import InputError, message
from ptxtool.support.process import run
from ptxtool.target.arch import LLVM_MAJOR, Arch
from ptxtool.toolkit.clang import version_of
from ptxtool.toolkit.cuda import Toolkit, find_toolkit, wheels_of

OLDEST_MAJOR = 19
_RUNTIMES = ("libompdevice.a", "libomptarget.devicertl.a")  # from LLVM 21 on, and before
_READS_CUDA_13 = (21, 1, 2)
_NEW_HEADER_SINCE = 100


class Installation(NamedTuple):
    clang: Path  # the real file, in the installation's bin/
    version: tuple[int, ...]

    def __str__(self) -> str:
        return f"clang {'.'.join(map(str, self.version))} ({self.clang})"

    @property
    def wrapper(self) -> Path:
        return self.clang.with_name("clang-linker-wrapper")

    @property
    def libraries(self) -> Path:
        return self.clang.parent.parent / "lib"

    @property
    def device_folders(self) -> list[Path]:
        resources = self.libraries / "clang" / str(self.version[0]) / "lib"
        return [folder / "nvptx64-nvidia-cuda" for folder in (self.libraries, resources)]

    def openmp_runtime(self, folders: Sequence[Path] = ()) -> Path | None:
        return find_file(_RUNTIMES, [*folders, *self.device_folders, self.libraries])

    def no_openmp_runtime(self) -> InputError:
        return InputError(
            message(
                f"{self} has no OpenMP device runtime for NVIDIA GPUs",
                f"looked for {' and '.join(_RUNTIMES)} under {self.libraries}",
                "Debian has it for LLVM 19: apt install clang-19 clang-tools-19 libomp-19-dev",
                "for another version, build LLVM's openmp runtime for nvptx64-nvidia-cuda",
            )
        )

    def openmp_toolkit(self, chosen: Toolkit, architectures: Sequence[Arch] = ()) -> Toolkit:
        """An older libomptarget cannot read the header that cubins have since CUDA 13, and that
        CUDA 12 already gives to those for sm_100 and newer."""
        if self.version >= _READS_CUDA_13:
            return chosen
        for arch in (each for each in architectures if each.number >= _NEW_HEADER_SINCE):
            headline = f"the OpenMP runtime of {self} cannot load any cubin for {arch}"
            raise InputError(message(headline, f"use clang {LLVM_MAJOR} and its runtime"))
        if chosen.version.startswith("12."):
            return chosen
        return find_toolkit(wheels_of("12", ""))._replace(ptxas_launcher=chosen.ptxas_launcher)


def installation_of(clang: Path) -> Installation:
    way_out = f"apt install clang-{LLVM_MAJOR} clang-tools-{LLVM_MAJOR}, or the like"
    version = version_of(str(clang))
    if not version:
        raise InputError(message(f"{clang} is not clang, which offload LTO needs", way_out))
    found = Installation(_behind_launchers(clang), tuple(map(int, version.split("."))))
    if not OLDEST_MAJOR <= found.version[0] <= LLVM_MAJOR:
        headline = f"offload LTO needs clang {OLDEST_MAJOR} to {LLVM_MAJOR}, and this is {found}"
        raise InputError(message(headline, way_out))
    if not found.wrapper.is_file():
        package = f"apt install clang-tools-{found.version[0]}, or the like"
        raise InputError(message(f"{found} has no clang-linker-wrapper beside it", package))
    return found


def _behind_launchers(clang: Path) -> Path:
    """ccache and a cluster's scripts go by the compiler's name."""
    real = clang.resolve()
    if real.with_name("clang-linker-wrapper").is_file():
        return real
    said = re.search(r"^InstalledDir: (.+)", run([clang, "--version"]).stdout, re.M)
    return Path(said[1], "clang").resolve() if said else real


def calling_installation() -> Installation:
    """clang does not say who it is, but it is our parent."""
    parent = Path(f"/proc/{os.getppid()}/exe").resolve()
    if parent.name.startswith(("clang", "llvm")):
        return installation_of(parent)
    if chosen := shutil.which(os.environ.get("PTXTOOL_CLANG", "")):
        return installation_of(Path(chosen))
    raise InputError(
        message(
            "cannot tell which clang this link belongs to",
            "let clang run it, by 'ptxtool config --offload-link-flags', or set PTXTOOL_CLANG",
        )
    )
