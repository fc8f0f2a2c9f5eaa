"""Link the device images, and have clang's own wrapper register them and link the host."""

import os
import re
import struct
from collections.abc import Sequence
from pathlib import Path

from ptxtool.arch import Target, require_supported
from ptxtool.errors import InputError, message, warn
from ptxtool.inputs.container import Model
from ptxtool.inputs.objects import Input
from ptxtool.link.driver import link
from ptxtool.link.job import Job, Source
from ptxtool.offload.carriers import find_carriers
from ptxtool.offload.command import Command
from ptxtool.offload.flags import hook_folder
from ptxtool.offload.installation import Installation
from ptxtool.offload.selection import select
from ptxtool.toolkit.process import run

# The wrapper wants an ELF file for a CUDA image, and gives it to fatbinary unread.
_EMPTY_ELF = struct.pack("<7s9xHHI28xH10x", b"\x7fELF\2\1\1", 1, 0, 1, 64)
_NEEDS_RUNTIME = re.compile(r"undefined symbol: (__kmpc_|omp_|__llvm_omp_)")


def link_program(command: Command, llvm: Installation, job: Job, scratch: Path) -> int:
    """`job` has the user's options, and any inputs that are for the device alone."""
    carriers = find_carriers(command.host_words, command.library_folders)
    selection = select(command, carriers, scratch)
    models = selection.models()
    if not models:
        return _finish(llvm, _without_device_link(command, foreign=bool(selection.given)))
    if command.has("--embed-bitcode"):
        headline = "-fopenmp-target-jit leaves the device link to run time, so ptxtool cannot do it"
        raise InputError(message(headline, "leave out that flag, or ptxtool's"))
    if command.ptxas_flags:
        warn(f"ptxas does not get {' '.join(command.ptxas_flags)}: the policy decides its flags")

    read = [carrier.contents for carrier in carriers]
    job = job._replace(
        sources=(*(Source(each.contents.path, each.whole) for each in carriers), *job.sources),
        targets=job.targets or tuple(map(Target, selection.architectures())),
        registered=selection.registered,
        start_files=False,
        offload=True,
    )
    images = []
    if Model.OPENMP in models:
        job = _with_openmp(job, llvm, command)
        cubins = _link_openmp(job, llvm, read, scratch)
        images += [f"--override-image=openmp={cubin}" for cubin in cubins]
    if Model.CUDA in models:
        fatbin = _link(
            job._replace(format="fatbin"), read, scratch / f"{command.output.name}.fatbin"
        )
        # Our fatbin, which has PTX too, reaches the wrapper through a stand-in for fatbinary.
        os.environ["PTXTOOL_FINISHED_FATBIN"] = str(fatbin)
        (scratch / "empty").write_bytes(_EMPTY_ELF)
        images += [f"--override-image=cuda={scratch / 'empty'}", f"--cuda-path={hook_folder()}"]
    return _finish(llvm, [*command.words, *images])


def _without_device_link(command: Command, *, foreign: bool) -> list[str]:
    """Our options mean nothing to LLVM's linkers, which may yet have another vendor's GPU to do."""
    unwanted = ("--should-extract=sm_", *("--device-linker=",) * (not foreign))
    return [word for word in command.words if not word.startswith(unwanted)]


def _finish(llvm: Installation, words: Sequence[str]) -> int:
    return min(abs(run([llvm.wrapper, *words], capture=False).returncode), 1)


def _link(job: Job, read: Sequence[Input], output: Path) -> Path:
    for target in job.targets:
        require_supported(target.arch, job.toolkit.architectures)
    link(job._replace(output=output), read)
    return output


def _with_openmp(job: Job, llvm: Installation, command: Command) -> Job:
    runtime = llvm.openmp_runtime(command.library_folders)
    given = {source.path.resolve() for source in job.sources}
    added = [Source(runtime)] if runtime and runtime.resolve() not in given else []
    return job._replace(sources=(*job.sources, *added), constructor_kernels=True)


def _link_openmp(job: Job, llvm: Installation, read: Sequence[Input], scratch: Path) -> list[Path]:
    """Its runtime loads cubins, not fatbins."""
    job = job._replace(format="cubin", toolkit=llvm.openmp_toolkit(job.toolkit))
    try:
        return [
            _link(job._replace(targets=(each,)), read, scratch / f"{job.output.name}.{each.arch}.o")
            for each in job.targets
        ]
    except InputError as error:
        if _NEEDS_RUNTIME.search(str(error)) and not llvm.openmp_runtime():
            raise llvm.no_openmp_runtime() from None
        raise
