"""nvcc's own front end, for the sources that only it accepts."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

from ptxtool.driver import plan
from ptxtool.driver.dialects import meaning
from ptxtool.driver.headers import folders
from ptxtool.driver.job import Compile
from ptxtool.driver.passes.outcome import Failed
from ptxtool.support.errors import InputError, message
from ptxtool.support.process import run
from ptxtool.target.arch import Arch, Target
from ptxtool.toolkit.cuda import Toolkit, find_toolkit

# They are in the flags by now.
READ_ONCE = {"NVCC_PREPEND_FLAGS": "", "NVCC_APPEND_FLAGS": ""}


def is_there(job: Compile) -> bool:
    """It needs a host compiler, even for device code."""
    with contextlib.suppress(InputError):
        return bool(plan.host_compiler(job.user_flags)) and find_toolkit(job.cuda_path).has("nvcc")
    return False


def program(toolkit: Toolkit) -> str:
    if not toolkit.has("nvcc"):
        way_out = "name a full toolkit with --cuda-path or PTXTOOL_CUDA_PATH"
        raise InputError(message(f"the CUDA toolkit in {toolkit.root} has no nvcc", way_out))
    return str(toolkit.program("nvcc"))


def to_ptx(job: Compile, arch: Arch | None, result: Path) -> str:
    """For our own link, which then does what ptxas's flags ask. Returns what nvcc printed."""
    own = ["-ptx", "-rdc=true", f"-arch={arch}"]
    own += [f"-Xcompiler={flag}" for flag in job.own_flags if flag == "-funsigned-char"]
    if not meaning.asks_for_relocatable(job.user_flags):
        # We always compile for a link, which alone must not make Thrust launch from kernels.
        own += ["-DCCCL_DISABLE_CDP", "-DCUB_DISABLE_CDP"]
    requests = meaning.for_ptxas(job.user_flags).as_ptx_comment()
    log = run_nvcc(job, own, result, arch)
    result.write_bytes(result.read_bytes() + requests.encode())
    return log


def run_nvcc(job: Compile, phase: Sequence[str], result: Path, target: object = None) -> str:
    toolkit = find_toolkit(job.cuda_path)
    # As in clang's objects, there are always lines.
    own = ["-x", "cu", "-G" if job.is_for_debugging else "-lineinfo", "-Wno-deprecated-gpu-targets"]
    own += ["-ccbin", plan.host_compiler(job.user_flags).path]
    # Last, so that another toolkit's folder cannot hide the headers of nvcc's own.
    own += [meaning.passed_to_the_host(f"-idirafter{f}") for f in folders.library_folders(toolkit)]
    files = "-o", os.fspath(result), job.source_argument
    command = [program(toolkit), *own, *phase, *meaning.for_nvcc(job.user_flags), *files]
    done = run(command, overriding=READ_ONCE)
    if done.returncode or not result.exists():
        raise Failed(done.stdout, target)
    return done.stdout


def code_flags(targets: Sequence[Target]) -> list[str]:
    flags = []
    for arch, real, virtual, also in targets:
        of_ptx = f"compute_{arch.number}{arch.suffix}"
        codes = [*map(str, [arch] * real + [*also]), *[of_ptx] * virtual]
        flags.append(f"-gencode=arch={of_ptx},code=[{','.join(codes)}]")
    return flags
