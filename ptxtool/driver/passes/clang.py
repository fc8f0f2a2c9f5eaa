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
lazy from ptxtool.driver.headers import preamble, precompiled


def run_clang(job: Compile, flags: Sequence[str], result: Path) -> CompletedProcess[str]:
    flags, source = [*["-fcolor-diagnostics"] * sys.stderr.isatty(), *flags], job.source_argument
    if job.language == "c" or (job.language == "c++" and job.launcher):
        return run([*job.launcher, *job.clang, *flags, "-o", str(result), "-c", source])
    parts = [preamble.Part()] * (job.language == "cuda")  # which starts with CUDA's own headers
    if job.precompiles_its_start and not job.launcher:  # which would not see those headers
        parts += preamble.of(job.source)
    flags += ["-xc++"] * (job.language == "c++")
    return precompiled.compile_after(parts, job.launcher, job.clang, flags, source, result)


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
