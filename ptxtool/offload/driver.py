"""Link the device images, and go on with the host's link."""

import re
from collections.abc import Iterator
from pathlib import Path

from ptxtool.driver.hostlink.carriers import carriers, input_files
from ptxtool.driver.hostlink.device_link import link_selection, with_device_link
from ptxtool.driver.hostlink.selection import Selection, select, trial_of
from ptxtool.formats.container import Model
from ptxtool.formats.elf import Elf
from ptxtool.inputs.host import CONTAINERS
from ptxtool.link.job import Job, Source
from ptxtool.offload.command import Command
from ptxtool.offload.installation import Installation
from ptxtool.support.errors import InputError, LinkRefused, message, warn
from ptxtool.support.files import write_atomically
from ptxtool.support.process import run
from ptxtool.target.arch import Target

_NEEDS_RUNTIME = re.compile(r"__kmpc_|omp_|__llvm_omp_")


def link_program(command: Command, llvm: Installation, job: Job, scratch: Path) -> int:
    """`job` has the user's options, and any inputs that are for the device alone."""
    found = carriers(input_files(command.host_words, command.library_folders))
    line, triple = [*command.values("--linker-path")[-1:], *command.host_words], command.host_triple
    selection = select(found, trial_of(line, triple) if command.has("--linker-path") else None)
    models = selection.models()
    if models and command.has("--embed-bitcode"):
        headline = "-fopenmp-target-jit leaves the device link to run time, so ptxtool cannot do it"
        raise InputError(message(headline, "leave out that flag, or ptxtool's"))
    if models and command.ptxas_flags:
        warn(f"ptxas does not get {' '.join(command.ptxas_flags)}: the policy decides its flags")
    if Model.OPENMP in models:
        line = [
            str(llvm.wrapper),
            *command.words,
            *_openmp_images(command, llvm, job, selection, scratch),
        ]
    elif selection.linked and not models:  # LLVM's linkers have another vendor's GPU to do
        line = [
            str(llvm.wrapper),
            *(w for w in command.words if not w.startswith("--should-extract=sm_")),
        ]
    line = with_device_link(line, job, selection, triple, scratch / "device_link.o")
    status = min(abs(run(line, capture=False).returncode), 1)
    if not status and models == {Model.CUDA} and command.has("-r", "--relocatable"):
        # Or a later link would register its kernels a second time.
        write_atomically(
            command.output, Elf(command.output.read_bytes()).with_section(CONTAINERS, b"")
        )
    return status


def _openmp_images(
    command: Command, llvm: Installation, job: Job, selection: Selection, scratch: Path
) -> Iterator[str]:
    """For clang's own wrapper to register. Its runtime loads cubins, not fatbins."""
    targets = job.targets or tuple(map(Target, selection.architectures()))
    toolkit = llvm.openmp_toolkit(job.toolkit, [target.arch for target in targets])
    for each in (each for given in selection.inputs() for each in given.objects):
        if each.code and each.code[0].form == "cubin" and not toolkit.has("nvlink"):
            headline = f"{each.name} holds machine code, and there is no nvlink of CUDA 12 for it"
            raise InputError(message(headline, f"use -foffload-lto, or {toolkit.advice}"))
    runtime = llvm.openmp_runtime(command.library_folders)
    sources = (*job.sources, *([Source(runtime)] if runtime else ()))
    job = job._replace(sources=sources, format="cubin", toolkit=toolkit)
    job = job._replace(ptx_after_cubin=True, constructor_kernels=True)
    for target in targets:
        try:
            linked = link_selection(job._replace(targets=(target,)), selection)
        except LinkRefused as error:
            if not runtime and any(map(_NEEDS_RUNTIME.match, error.undefined)):
                raise llvm.no_openmp_runtime() from None
            raise
        (cubin := scratch / f"{target.arch}.cubin").write_bytes(linked.data)
        yield f"--override-image=openmp={cubin}"
