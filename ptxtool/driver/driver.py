"""Run a compile for each of its architectures, and pack the results into one object."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from subprocess import CompletedProcess

from ptxtool.driver import depfiles, distcc, nvcc_flags, thread_local
from ptxtool.driver.command import Compile, flattened, grouped, value_of
from ptxtool.driver.flags import arch_flags
from ptxtool.formats import container
from ptxtool.support.cache import key_of
from ptxtool.support.errors import InputError, message
from ptxtool.support.files import write_atomically
from ptxtool.support.process import run
from ptxtool.support.scratch import scratch_folder
from ptxtool.target.arch import TRIPLE, Arch
from ptxtool.workers.slots import on_spare_cores

_FAILED_OVERRIDE = re.compile(r"virtual member function|abstract class|does not override")


def compile_object(job: Compile) -> None:
    flags, depfile = depfiles.take_request(grouped(job.user_flags), job.output)
    with scratch_folder() as scratch:

        def for_one(arch: Arch | None) -> tuple[container.OffloadImage, str]:
            result, rule = Path(scratch, f"{arch}.o"), Path(scratch, f"{arch}.d")
            own = job._replace(
                user_flags=flattened([*flags, ("-MF", str(rule))] if depfile else flags)
            )
            kind = (_run_nvcc if job.compiler == "nvcc" else run_clang)(own, arch, result)
            image = container.OffloadImage(result.read_bytes(), TRIPLE, str(arch), kind)
            # A header may be included for one architecture alone.
            return image, os.fsdecode(rule.read_bytes()) if depfile else ""

        architectures: Sequence[Arch | None] = job.architectures or [None]
        images, rules = zip(*on_spare_cores(for_one, architectures), strict=True)
    is_plain = len(images) == 1 and images[0].kind == container.ImageKind.BITCODE
    write_atomically(job.output, images[0].data if is_plain else container.pack(images))
    if depfile:
        write_atomically(depfile, os.fsencode(depfiles.merged(rules)))


def run_clang(job: Compile, arch: Arch | None, result: Path) -> container.ImageKind:
    done = _try_clang(job, arch, result)
    if done.returncode and job.language == "cuda" and _FAILED_OVERRIDE.search(done.stdout):
        # clang lets no host function override one that kernels can call, as a streambuf's would.
        # Only parsing tells that a file has one. It then gets std:: as nvcc has it.
        for_the_host = job._replace(own_flags=[*job.own_flags, "-DPYPTX_HOST_ONLY_STD"])
        done = _try_clang(for_the_host, arch, result)
    elif done.returncode and job.language != "cuda" and thread_local.REFUSAL in done.stdout:
        done = thread_local.compile_in_two_steps(job, _flags(job, arch), result)
    _report(job, arch, done, result)
    return container.ImageKind.BITCODE


def _flags(job: Compile, arch: Arch | None) -> list[str]:
    own = [*job.own_flags, *(arch_flags(job.language, arch) if arch else ())]
    return own + nvcc_flags.for_clang(job.user_flags)


def _try_clang(job: Compile, arch: Arch | None, result: Path) -> CompletedProcess[str]:
    flags = _flags(job, arch)
    colour = ["-fcolor-diagnostics"] if sys.stderr.isatty() else []
    if job.language == "cuda":
        flags.append(f"-cuid={_identity(job)}")
        if distcc.is_launcher(job):
            return distcc.compile_cuda(job, [*colour, *flags], result)
    command, files = [*job.clang, *colour, *flags], ["-o", str(result), "-c", job.source_argument]
    if job.language == "c" or (job.language == "c++" and job.launcher):
        return run([*job.launcher, *command, *files])
    from ptxtool.driver import preamble, precompiled

    own = preamble.of(job.source, is_cuda=job.language == "cuda")
    # Every .cu file starts with CUDA's own headers.
    preambles = [own] * bool(own.size) + [preamble.Preamble()] * (job.language == "cuda")
    language = ["-xc++"] * (job.language == "c++")
    return precompiled.compile_after(preambles, job.launcher, [*command, *language], files)


def _run_nvcc(job: Compile, arch: Arch | None, result: Path) -> container.ImageKind:
    from ptxtool.driver import nvcc

    assert arch
    flags, requests = nvcc_flags.for_nvcc(job.user_flags)
    _report(job, arch, run(nvcc.command(job, arch, flags, result)), result)
    result.write_bytes(result.read_bytes() + requests.as_ptx_comment().encode())
    return container.ImageKind.PTX


def _identity(job: Compile) -> str:
    """It ends the names of static kernels. clang's own would change with the cache's folder and
    the scratch file's name."""
    flags = [flag for flag in grouped(job.user_flags) if value_of(flag, ("-D", "-U", "-I", "-i"))]
    text = " ".join([os.path.abspath(job.source), *flattened(flags)])
    for flag in reversed(grouped(job.user_flags)):
        old, _, new = (value_of(flag, ["-ffile-prefix-map="]) or "").partition("=")
        text = text.replace(old, new)
    return key_of(text)[:16]


def _report(job: Compile, arch: Arch | None, done: CompletedProcess[str], result: Path) -> None:
    sys.stderr.write(done.stdout)
    if done.returncode or not result.exists():
        from ptxtool.driver.advice import for_errors

        headline = f"cannot compile {job.source}" + (f" for {arch}" if arch else "")
        by_clang = job.language == "cuda" and job.compiler == "clang"
        raise InputError(message(headline, *for_errors(done.stdout, cuda_through_clang=by_clang)))
