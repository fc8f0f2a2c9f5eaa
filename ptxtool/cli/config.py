"""Print paths and flags for build systems."""

import os
import sys
from pathlib import Path
from typing import Literal
lazy import shlex

from ptxtool.cli.options import Parser
from ptxtool.support.files import DATA_ROOT
lazy from ptxtool.driver.flags import language_flags
lazy from ptxtool.driver.nvcc.home import cuda_home
lazy from ptxtool.offload import flags
lazy from ptxtool.toolkit import clang
lazy from ptxtool.toolkit.cuda import find_toolkit


def entry_files() -> Path:
    """CMake tells from where these files lie which installation of ptxtool they belong to. An
    editable install's data lies in a checkout, so the copies beside the command are better."""
    installed = Path(sys.argv[0]).resolve().parent.parent / "share" / "PyPTX"
    return installed if installed.is_dir() else DATA_ROOT


def _cuda_path() -> Path:
    return find_toolkit().root


def _cuda_home() -> Path:
    return cuda_home(find_toolkit())


def _offload_flags(step: str) -> str:
    return flags.for_the_shell(step, entry_files())


def _compile_flags(language: Literal["c", "c++", "cuda"]) -> str:
    return shlex.join(language_flags(clang.find_clang(), language, find_toolkit()))


QUESTIONS = {
    "--cmake-dir": ("the value for PyPTX_DIR", lambda: entry_files() / "cmake"),
    "--toolchain-file": (
        "the file for cmake --toolchain",
        lambda: entry_files() / "toolchains" / "nvptx64.cmake",
    ),
    "--cuda-path": ("the CUDA toolkit in use", _cuda_path),
    "--cuda-home": ("a toolkit's folder whose bin/nvcc is ptxtool-nvcc", _cuda_home),
    "--offload-link-flags": ("what gives us clang's device link", lambda: _offload_flags("link")),
    "--offload-cuda-flags": ("what clang needs to compile CUDA", lambda: _offload_flags("cuda")),
    "--offload-openmp-flags": ("the same for OpenMP", lambda: _offload_flags("openmp")),
    "--data-dir": ("the folder with the CMake modules and the policies", lambda: DATA_ROOT),
}


def main(argv: list[str]) -> int:
    parser = Parser("config", __doc__)
    group = parser.add_mutually_exclusive_group(required=True)
    for option, (purpose, answer) in QUESTIONS.items():
        group.add_argument(option, dest="answer", action="store_const", const=answer, help=purpose)
    purpose = "what clang needs to compile device code, in a build that calls it itself"
    group.add_argument(
        "--compile-flags", choices=("c", "c++", "cuda"), type=str.lower, help=purpose
    )
    args = parser.parse_args(argv)
    said = _compile_flags(args.compile_flags) if args.compile_flags else args.answer()
    sys.stdout.buffer.write(os.fsencode(f"{said}\n"))
    return 0
