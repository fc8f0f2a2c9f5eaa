"""-E, -M and -MM for a file that has a pass for the host and one for each GPU."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ptxtool.driver import depfiles, objects
from ptxtool.driver.dialects import meaning
from ptxtool.driver.fallback import by_either
from ptxtool.driver.job import Compile
from ptxtool.driver.passes import device, host, nvcc
from ptxtool.driver.passes.outcome import Failed, Made
from ptxtool.support.cache import digest
from ptxtool.support.process import run
from ptxtool.target.arch import Target

_MARKER = re.compile(rb'^# \d+ ("[^<].*")', re.M)


def preprocessed(job: Compile, targets: Sequence[Target], phase: str, identity: str) -> Made:
    """`identity` stands for what else decides the object."""

    def by_clang(words: Sequence[str], result: Path) -> str:
        flags = [each for each in words if each != "-emit-llvm"] + ["-Qunused-arguments", phase]
        done = run([*job.clang, *flags, job.source_argument, "-o", result])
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
            text = _as_one(texts, job.policy_file, identity)
            is_bare = "-P" in meaning.for_the_host(job.user_flags)
            return objects.together(_without_markers(text) if is_bare else text, made)
        rule = depfiles.merged([*map(os.fsdecode, texts)], job.policy_file)
        return objects.together(os.fsencode(rule), made)

    def nvccs() -> Made:
        own = [phase, *nvcc.code_flags(targets)]
        return objects.run_passes(job, [lambda each, to: nvcc.run_nvcc(each, own, to)])[0]

    return by_either(job, ours, nvccs)


def _without_markers(text: bytes) -> bytes:
    return re.sub(rb'(?m)^# \d+ ".*\n', b"", text)


def _as_one(texts: Sequence[bytes], policy_file: Path | None, identity: str) -> bytes:
    """The first GPU's, as from nvcc. ccache takes this for all that the object depends on, so it
    ends with the files that only another pass reads, and with a digest of those passes."""
    first, *others = texts
    known = set(_MARKER.findall(first))
    names = [name for each in others for name in _MARKER.findall(each) if name not in known]
    names += [b'"%s"' % os.fsencode(policy_file)] if policy_file else []
    markers = b"".join(b"# 1 %s\n" % name for name in dict.fromkeys(names))
    lines = re.sub(rb'(?m)^(# \d+) ".*', rb"\1", b"\0".join(texts))  # which the object has too
    rest = digest(lines + identity.encode())
    return first + markers + f"#pragma ptxtool passes {rest}\n".encode()
