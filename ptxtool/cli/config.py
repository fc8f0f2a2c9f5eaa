"""Print paths and flags for build systems."""

import os
import sys
from pathlib import Path
from typing import Literal

from ptxtool.cli.options import Parser
from ptxtool.support.files import DATA_ROOT


def entry_files() -> Path:
    """CMake tells from where these files lie which installation of ptxtool they belong to. An
    editable install's data lies in a checkout, so the copies beside the command are better."""
    installed = Path(sys.argv[0]).resolve().parent.parent / "share" / "PyPTX"
    return installed if installed.is_dir() else DATA_ROOT


def _cuda_path() -> Path:
    from ptxtool.toolkit.cuda import find_toolkit

    return find_toolkit().root


def _cuda_home() -> Path:
    from ptxtool.driver.nvcc.home import cuda_home
    from ptxtool.toolkit.cuda import find_toolkit

    return cuda_home(find_toolkit())


def _offload_flags(step: str) -> str:
    from ptxtool.offload import flags

    return flags.for_the_shell(step, entry_files())


def _compile_flags(language: Literal["c", "c++", "cuda"]) -> str:
    import shlex

    from ptxtool.driver.flags import language_flags
    from ptxtool.toolkit import clang
    from ptxtool.toolkit.cuda import find_toolkit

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
