"""Read a compile command that CMake wrote, as a job for `ptxtool.driver`.

The command is plain clang, for the target's first architecture, so that editors can use it.
"""

import shlex
from collections.abc import Sequence
from pathlib import Path

from ptxtool.devicelib.flags import Language
from ptxtool.driver.dialects.words import flattened, grouped
from ptxtool.driver.flags import arch_flags
from ptxtool.driver.job import Compile
from ptxtool.legalize.marks import OBJECTS_IN_PLACE
from ptxtool.support.errors import UsageError
from ptxtool.target.arch import Arch

# CompileFlags.cmake puts our flags between these two, which clang takes.
OWN_START, OWN_END = "--start-no-unused-arguments", "--end-no-unused-arguments"
CHOICE = "-DPYPTX_CUDA_COMPILER="
_OF_CXX = f"-Xclang={OBJECTS_IN_PLACE}"


def chosen_compiler(command: Sequence[str]) -> str:
    return ["auto", *(w.removeprefix(CHOICE) for w in command if w.startswith(CHOICE))][-1]


def job_of(command: Sequence[str], clang: str, architectures: Sequence[Arch]) -> Compile:
    """`command` may start with a launcher such as ccache."""
    not_ours = UsageError(f"this is no compile that PyPTX wrote: {shlex.join(command)}")
    try:
        at = command.index(clang)
        end = command.index(OWN_END, command.index("-nogpulib"))
        start = max(index for index in range(end) if command[index] == OWN_START)
        *rest, option, output, compile_only, source = [
            *command[at + 1 : start],
            *command[end + 1 :],
        ]
    except ValueError:
        raise not_ours from None
    if (option, compile_only) != ("-o", "-c"):
        raise not_ours
    own, flags = command[start + 1 : end], grouped(rest)
    language: Language = "cuda" if "-xcuda" in own else "c++" if _OF_CXX in own else "c"
    first = arch_flags(language, architectures[0]) if architectures else []
    return Compile(
        Path(source),
        Path(output),
        language,
        architectures if first and first[0] in own else [],
        [clang],
        [word for word in own if word not in first],
        flattened([flag for flag in flags if not flag[0].startswith(CHOICE)]),
        compiler=chosen_compiler(command),
        launcher=command[:at],
    )
