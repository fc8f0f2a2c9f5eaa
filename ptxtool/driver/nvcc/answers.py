"""What tools learn from --version and -v, in the form in which they look for it."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from ptxtool import __version__
from ptxtool.driver.nvcc.command_line import PHASES
from ptxtool.driver.nvcc.sources import Sources
from ptxtool.toolkit.cuda import Toolkit
lazy from ptxtool.driver.nvcc.home import STEP, cuda_home

_TAKEN_BY_SCCACHE = "-D__NVCC__STEP"  # it skips a step that has no macro which starts like nvcc's
_NOT_OF_A_STEP = (
    *(each for each in PHASES if each != "--device-c"),
    *("--output-file", "--x", "--dryrun", "--verbose", "--keep", "--keep-dir"),
)


def version(toolkit: Toolkit) -> str:
    release = toolkit.version.rpartition(".")[0]
    return (
        f"ptxtool-nvcc: PyPTX {__version__}, in place of the Cuda compiler driver of NVIDIA\n"
        "This is not NVIDIA's nvcc. For build systems that look for it, it answers to:\n"
        "nvcc: NVIDIA (R) Cuda compiler driver\n"
        f"Cuda compilation tools, release {release}, V{toolkit.version}\n"
    )


def describe_toolkit(toolkit: Toolkit) -> None:
    home = cuda_home(toolkit)
    cccl = [home / "include" / "cccl"] * (home / "include" / "cccl").is_dir()
    settings = {
        "TOP": str(home),
        "NVVMIR_LIBRARY_DIR": str(home / "nvvm" / "libdevice"),
        "PATH": os.environ.get("PATH", ""),
        "INCLUDES": _quoted([f"-I{home / 'include'}"]),
        "SYSTEM_INCLUDES": _quoted([word for each in cccl for word in ("-isystem", str(each))]),
        "LIBRARIES": _quoted([f"-L{home / 'lib64' / 'stubs'}", f"-L{home / 'lib64'}"]),
    }
    for name, value in settings.items():
        print(f"#$ {name}={value}", file=sys.stderr, flush=True)


def describe_compile(sources: Sources, source: Path, output: Path) -> None:
    """sccache runs the steps that a dry run lists, and caches each that looks like GCC's."""
    command, language = sources.command, sources.language(source)
    phase = command.phase if PHASES[command.phase] not in (None, ".o") else "-c"
    if language != "cuda":
        return describe_step(sources.host_command(source, output, command.source_flags, "-c"))
    gpus = "".join(f", -arch compute_{arch.number}{arch.suffix}" for arch, *_ in sources.targets)
    print(f"# {source}: host{gpus}", file=sys.stderr, flush=True)  # CMake's default is the first
    step = [str(cuda_home(sources.toolkit) / STEP), f"--step={sources.identity}", _TAKEN_BY_SCCACHE]
    files = ["-x", "cu", *dict.fromkeys(["-c", phase]), str(source), "-o", str(output)]
    describe_step([*step, *command.in_single_words(leaving=_NOT_OF_A_STEP), *files])


def describe_step(words: Sequence[str]) -> None:
    print(f"#$ {_quoted(words)}", file=sys.stderr, flush=True)


def _quoted(words: Sequence[str]) -> str:
    """CMake reads double quotes, and leaves single ones in a link line's words."""
    return " ".join(
        w if shlex.quote(w) == w else '"' + re.sub(r'["\\]', r"\\\g<0>", w) + '"' for w in words
    )
