"""-E, -M and -MM for a file that has a pass for the host and one for each GPU."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ptxtool.driver import depfiles, objects
from ptxtool.driver.fallback import by_either
from ptxtool.driver.job import Compile
from ptxtool.driver.passes import device, host, nvcc
from ptxtool.driver.passes.outcome import Failed, Made
from ptxtool.support.cache import digest
from ptxtool.support.process import run
from ptxtool.target.arch import Target

_MARKER = re.compile(rb'^# \d+ ("[^<].*")', re.M)


def preprocessed(job: Compile, targets: Sequence[Target], phase: str) -> Made:
    def by_clang(words: Sequence[str], result: Path) -> str:
        flags = [each for each in words if each != "-emit-llvm"]
        done = run(
            [*job.clang, *flags, "-Qunused-arguments", phase, job.source_argument, "-o", result]
        )
        if done.returncode:
            raise Failed(done.stdout)
        return done.stdout

    def ours() -> Made:
        passes = objects.for_each_gpu(
            job, lambda own, arch, to: by_clang(device.flags(own, arch), to)
        )
        made = objects.run_passes(job, [*passes, lambda own, to: by_clang(host.flags(own), to)])
        texts = [each.data for each in made]
        if phase == "-E":
            return objects.together(_as_one(texts), made)
        return objects.together(os.fsencode(depfiles.merged([*map(os.fsdecode, texts)])), made)

    def nvccs() -> Made:
        own = [phase, *nvcc.code_flags(targets)]
        return objects.run_passes(job, [lambda each, to: nvcc.run_nvcc(each, own, to)])[0]

    return by_either(job, ours, nvccs)


def _as_one(texts: Sequence[bytes]) -> bytes:
    """The first GPU's, as from nvcc. ccache takes this for all that the object depends on, so it
    ends with the files that only another pass reads, and with a digest of those passes."""
    first, *others = texts
    known = set(_MARKER.findall(first))
    more = dict.fromkeys(
        name for each in others for name in _MARKER.findall(each) if name not in known
    )
    rest = digest(re.sub(rb"(?m)^# \d+ .*", b"", b"\0".join(others))).encode()
    return (
        first
        + b"".join(b"# 1 %s\n" % name for name in more)
        + b"#pragma ptxtool passes %s\n" % rest
    )
