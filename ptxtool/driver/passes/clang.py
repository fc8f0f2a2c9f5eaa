"""One run of clang over a source, on precompiled headers where that is possible."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from subprocess import CompletedProcess

from ptxtool.driver.dialects import meaning
from ptxtool.driver.dialects.words import flattened, grouped, value_of
from ptxtool.driver.job import Compile
from ptxtool.support.cache import key_of
from ptxtool.support.process import run


def run_clang(job: Compile, flags: Sequence[str], result: Path) -> CompletedProcess[str]:
    command = [*job.clang, *["-fcolor-diagnostics"] * sys.stderr.isatty(), *flags]
    files = ["-o", str(result), "-c", job.source_argument]
    if job.language == "c" or (job.language == "c++" and job.launcher):
        return run([*job.launcher, *command, *files])
    from ptxtool.driver.headers import preamble, precompiled

    own = preamble.of(job.source, is_cuda=job.language == "cuda")
    # Every .cu file starts with CUDA's own headers.
    preambles = [own] * bool(own.size) + [preamble.Preamble()] * (job.language == "cuda")
    language = ["-xc++"] * (job.language == "c++")
    return precompiled.compile_after(preambles, job.launcher, [*command, *language], files)


def identity(job: Compile) -> str:
    """It ends the names of static kernels. clang's own would change with the cache's folder and
    the scratch file's name."""
    given = grouped(meaning.for_the_host(job.user_flags))
    flags = [flag for flag in given if value_of(flag, ("-D", "-U", "-I", "-i"))]
    text = " ".join([os.path.abspath(job.source), *flattened(flags)])
    for flag in reversed(given):
        old, _, new = (value_of(flag, ["-ffile-prefix-map="]) or "").partition("=")
        text = text.replace(old, new)
    return key_of(text)[:16]
