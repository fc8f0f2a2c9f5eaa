"""What to tell clang, so that it compiles for the device and leaves the device link to us."""

import os
import shlex
from pathlib import Path

from ptxtool.errors import InputError, message
from ptxtool.files import DATA_ROOT
from ptxtool.toolkit.cuda import Toolkit, find_toolkit

_LTO = ("-foffload-lto", "-Wno-unknown-cuda-version")


def hook_folder(root: Path = DATA_ROOT) -> Path:
    """It is part of the installation, so that flags which were written down stay right."""
    folder = root / "toolchains" / "offload"
    # clang would pass over a program that it cannot run, and link without us.
    for program in (folder / "clang-linker-wrapper", folder / "bin" / "fatbinary"):
        if not os.access(program, os.X_OK):
            raise InputError(
                message(f"{program} is missing or not executable", "reinstall ptxtool")
            )
    return folder


def link_flags(root: Path) -> list[str]:
    # Only a link of objects alone needs --offload-link, and the others would warn of it.
    use_wrapper = ["--start-no-unused-arguments", "--offload-link", "--end-no-unused-arguments"]
    return [f"-B{hook_folder(root)}", *use_wrapper]


def cuda_flags(toolkit: Toolkit) -> list[str]:
    flags = ["--offload-new-driver", "-fgpu-rdc", *_LTO, f"--cuda-path={toolkit.root}"]
    flags += [f"-isystem{each}" for each in [toolkit.root / "include" / "cccl"] if each.is_dir()]
    if not (toolkit.root / "include" / "curand_mtgp32_kernel.h").exists():
        flags.append(f"-idirafter{hook_folder() / 'include'}")
    return flags


def library_folders(toolkit: Toolkit) -> list[Path]:
    return [toolkit.root / "lib64", toolkit.root / "lib"]


def openmp_flags(toolkit: Toolkit) -> list[str]:
    return ["-fopenmp", *_LTO, f"--cuda-path={toolkit.root}"]


def for_the_shell(step: str, root: Path) -> str:
    return shlex.join(link_flags(root) if step == "link" else cuda_flags(find_toolkit()))
