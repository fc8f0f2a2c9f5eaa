"""What to tell clang, so that it compiles for the device and leaves the device link to us."""

import os
import shlex
from pathlib import Path

from ptxtool.driver.headers import folders
from ptxtool.legalize import marks
from ptxtool.support.errors import InputError, message
from ptxtool.support.files import DATA_ROOT
from ptxtool.toolkit.cuda import Toolkit, find_toolkit

_LTO = ("-foffload-lto", "-Wno-unknown-cuda-version")


def hook_folder(root: Path = DATA_ROOT) -> Path:
    """It is part of the installation, so that flags which were written down stay right."""
    folder = root / "toolchains" / "offload"
    # clang would pass over a program that it cannot run, and link without us.
    if not os.access(program := folder / "clang-linker-wrapper", os.X_OK):
        raise InputError(message(f"{program} is missing or not executable", "reinstall ptxtool"))
    return folder


def link_flags(root: Path) -> list[str]:
    # Only a link of objects alone needs --offload-link, and the others would warn of it.
    use_wrapper = ["--start-no-unused-arguments", "--offload-link", "--end-no-unused-arguments"]
    return [f"-B{hook_folder(root)}", *use_wrapper]


def cuda_flags(toolkit: Toolkit) -> list[str]:
    flags = ["--offload-new-driver", "-fgpu-rdc", *_LTO, f"--cuda-path={toolkit.root}"]
    flags += [*marks.offload_flags(), folders.AROUND_LIBRARIES]
    flags += [f"-isystem{folders.AROUND_THE_WRAPPERS}", *folders.version_macros(toolkit)]
    flags += [f"-isystem{folder}" for folder in folders.runtime_folders(toolkit)]
    # Our folder has a stand-in for each of the commonest libraries, which says what to install.
    last = [*folders.library_folders(toolkit), hook_folder() / "include"]
    return [*flags, *(f"-idirafter{folder}" for folder in last), folders.WITHOUT_CURAND]


def openmp_flags(toolkit: Toolkit) -> list[str]:
    return ["-fopenmp", *_LTO, f"--cuda-path={toolkit.root}", *marks.offload_flags()]


def for_the_shell(step: str, root: Path) -> str:
    if step == "link":
        return shlex.join(link_flags(root))
    lines = f"--config={hook_folder(root) / 'lines.cfg'}"  # in CMake the policy asks for them
    return shlex.join([*(cuda_flags if step == "cuda" else openmp_flags)(find_toolkit()), lines])
