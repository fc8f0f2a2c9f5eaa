"""Link the device images, and have clang's own wrapper register them and link the host."""

import os
import re
import struct
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ptxtool.formats.container import Model
from ptxtool.inputs.objects import Input
from ptxtool.link.driver import link
from ptxtool.link.job import Job, Source
from ptxtool.offload.carriers import clangs_carriers, input_files, nvccs_carriers
from ptxtool.offload.command import Command
from ptxtool.offload.flags import hook_folder
from ptxtool.offload.installation import Installation
from ptxtool.offload.selection import select
from ptxtool.support.errors import InputError, LinkRefused, message, warn
from ptxtool.support.process import run
from ptxtool.target.arch import Target, require_supported

# The wrapper wants an ELF file for a CUDA image, and gives it to fatbinary unread.
_EMPTY_ELF = struct.pack("<7s9xHHI28xH10x", b"\x7fELF\2\1\1", 1, 0, 1, 64)
_NEEDS_RUNTIME = re.compile(r"__kmpc_|omp_|__llvm_omp_")


def link_program(command: Command, llvm: Installation, job: Job, scratch: Path) -> int:
    """`job` has the user's options, and any inputs that are for the device alone."""
    files = input_files(command.host_words, command.library_folders)
    carriers = clangs_carriers(files)
    selection = select(command, carriers, scratch)
    models = selection.models()
    if not models:
        foreign = bool(selection.given or selection.members)
        return _finish(llvm, _without_device_link(command, foreign=foreign))
    if command.has("--embed-bitcode"):
        headline = "-fopenmp-target-jit leaves the device link to run time, so ptxtool cannot do it"
        raise InputError(message(headline, "leave out that flag, or ptxtool's"))
    if command.ptxas_flags:
        warn(f"ptxas does not get {' '.join(command.ptxas_flags)}: the policy decides its flags")

    job = job._replace(
        sources=(*(Source(each.contents.path, each.whole) for each in carriers), *job.sources),
        targets=job.targets or tuple(map(Target, selection.architectures())),
        registered=selection.registered,
        start_files=False,
        offload=True,
    )
    linker = _DeviceLinker([each.contents for each in carriers], list(files), scratch)
    images = []
    if Model.OPENMP in models:
        runtime = llvm.openmp_runtime(command.library_folders)
        job = _with(job, filter(None, [runtime]))._replace(constructor_kernels=True)
        try:
            images += _openmp_images(job, llvm, linker)
        except LinkRefused as error:
            if not runtime and any(map(_NEEDS_RUNTIME.match, error.undefined)):
                raise llvm.no_openmp_runtime() from None
            raise
    if Model.CUDA in models:
        images += _cuda_image(job, linker)
    return _finish(llvm, [*command.words, *images])


class _DeviceLinker(NamedTuple):
    read: Sequence[Input]
    host_inputs: Sequence[Path]
    scratch: Path

    def link(self, job: Job) -> Path:
        for target in job.targets:
            require_supported(target.arch, job.toolkit.architectures)
        output = Path(tempfile.mkdtemp(dir=self.scratch), f"{job.output.name}.{job.format}")
        job = job._replace(output=output)
        try:
            link(job, self.read)
        except LinkRefused as error:
            # NVIDIA's libraries are large, and hold nothing that clang registers, so they are
            # opened only when something is missing.
            more = nvccs_carriers(self.host_inputs) if error.undefined else []
            if not more:
                raise
            link(_with(job, (each.path for each in more)), [*self.read, *more])
        return output


def _with(job: Job, libraries: Iterable[Path]) -> Job:
    given = {source.path.resolve() for source in job.sources}
    added = [Source(path) for path in libraries if path.resolve() not in given]
    return job._replace(sources=(*job.sources, *added))


def _openmp_images(job: Job, llvm: Installation, linker: _DeviceLinker) -> list[str]:
    """Its runtime loads cubins, not fatbins."""
    toolkit = llvm.openmp_toolkit(job.toolkit, [target.arch for target in job.targets])
    job = job._replace(format="cubin", ptx_after_cubin=True, toolkit=toolkit)
    for each in (each for given in linker.read for each in given.objects):
        if each.code and each.code[0].form == "cubin" and not job.toolkit.has("nvlink"):
            headline = f"{each.name} holds machine code, and there is no nvlink of CUDA 12 for it"
            raise InputError(message(headline, f"use -foffload-lto, or {job.toolkit.advice}"))
    cubins = [linker.link(job._replace(targets=(target,))) for target in job.targets]
    return [f"--override-image=openmp={cubin}" for cubin in cubins]


def _cuda_image(job: Job, linker: _DeviceLinker) -> list[str]:
    """Our fatbin, which has PTX too, reaches the wrapper through a stand-in for fatbinary."""
    os.environ["PTXTOOL_FINISHED_FATBIN"] = str(linker.link(job._replace(format="fatbin")))
    placeholder = linker.scratch / "placeholder"
    placeholder.write_bytes(_EMPTY_ELF)
    return [f"--override-image=cuda={placeholder}", f"--cuda-path={hook_folder()}"]


def _without_device_link(command: Command, *, foreign: bool) -> list[str]:
    """Our options mean nothing to LLVM's linkers, which may yet have another vendor's GPU to do."""
    unwanted = ("--should-extract=sm_", *("--device-linker=",) * (not foreign))
    return [word for word in command.words if not word.startswith(unwanted)]


def _finish(llvm: Installation, words: Sequence[str]) -> int:
    return min(abs(run([llvm.wrapper, *words], capture=False).returncode), 1)
