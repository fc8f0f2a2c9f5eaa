"""`#define UNROLL #pragma unroll` works under nvcc, which parses its preprocessor's output anew."""

import re
from collections.abc import Sequence
from pathlib import Path
from subprocess import CompletedProcess

from ptxtool.driver.dialects.words import flattened, grouped, value_of
from ptxtool.driver.job import Compile
from ptxtool.support.process import run
from ptxtool.support.scratch import scratch_folder

_DONE_WITH = ("-M", "-D", "-include", "--include=", "-imacros")
_FROM_A_MACRO = re.compile(rb"^[ \t]+(?=#[ \t]*pragma\b)", re.M)  # clang starts a line with others


def compile_preprocessed(
    job: Compile, flags: Sequence[str], result: Path
) -> CompletedProcess[str] | None:
    """None if the source has no such pragma."""
    command = [*job.clang, *flags, "-Qunused-arguments"]
    with scratch_folder() as scratch:
        text = scratch / f"{job.source.stem}.cui"
        plain = [each for each in command if each not in ("-emit-llvm", "-S")]
        first = run([*plain, "-E", job.source_argument, "-o", text])
        mended, count = _FROM_A_MACRO.subn(b"", b"" if first.returncode else text.read_bytes())
        if not count:
            return None
        text.write_bytes(mended)
        # clang takes preprocessed CUDA for host code, so it is a source again, with no macros.
        rest = [flag for flag in grouped(command) if value_of(flag, _DONE_WITH) is None]
        done = run([*flattened(rest), "-Wno-gnu-line-marker", "-c", text, "-o", result])
    done.stdout = first.stdout + done.stdout
    return done
