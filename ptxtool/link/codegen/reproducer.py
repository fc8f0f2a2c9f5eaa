"""Pack a link that failed through no fault of the user's, so that someone else can repeat it."""

import io
import shlex
import tarfile
from pathlib import Path

from ptxtool import __version__
from ptxtool.formats import archive
from ptxtool.inputs import objects
from ptxtool.link.job import PROGRAM, Job
from ptxtool.support.files import write_atomically


def write_reproducer(job: Job) -> Path:
    files: dict[str, bytes] = {}
    command = ["ptxtool", "link", "-o", "output", "--build-type", "Reproduce"]
    command += ["--policy", "policy.yaml", *["--format", job.format] * (job.format != PROGRAM)]
    for number, source in enumerate(job.sources):
        name = f"{number}-{source.path.name}"
        files[name] = _self_contained(source.path)
        command += ["--whole-archive", name, "--no-whole-archive"] if source.whole else [name]
    command += _options(job)
    policy = job.policy
    files["policy.yaml"] = (
        f"Reproduce:\n  optimization: {policy.optimization}\n  debug_info: {policy.debug_info}\n"
    ).encode()
    versions = f"# ptxtool {__version__}, ptxas {job.toolkit.version}"
    files["link.sh"] = (
        f'#!/bin/sh\n{versions}\ncd "$(dirname "$0")"\n{shlex.join(command)}\n'.encode()
    )

    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, data in files.items():
            entry = tarfile.TarInfo(f"reproducer/{name}")
            entry.size, entry.mode = len(data), 0o755 if name == "link.sh" else 0o644
            tar.addfile(entry, io.BytesIO(data))
    path = job.output.with_name(f"{job.output.name}.reproducer.tar.gz")
    write_atomically(path, packed.getvalue())
    return path


def _options(job: Job) -> list[str]:
    llvm_options = [*job.llvm_options, *["-nvptx-emit-init-fini-kernel"] * job.constructor_kernels]
    return [
        f"--arch={','.join(map(str, job.targets))}",
        *(f"--export={name}" for name in job.exports),
        *(f"--undefined={name}" for name in job.wanted),
        *(word for option in llvm_options for word in ("-mllvm", option)),
        *(f"-Xptxas={option}" for option in job.ptxas_options),
        f"--partition-size={job.partition_size}",
        *["-nostartfiles"] * (not job.start_files),
        *["-nodefaultlibs"] * (not job.default_libraries),
        *["--no-prototype-check"] * (not job.check_prototypes),
        *["--no-layout-check"] * (not job.check_layout),
    ]


def _self_contained(path: Path) -> bytes:
    data = path.read_bytes()
    if not data.startswith(archive.THIN_MAGIC):
        return data
    packed = archive.MAGIC
    for number, member in enumerate(objects.read(path).files[1:]):
        body = member.read_bytes()
        header = f"{f'{number}{member.suffix}/':48}{len(body):<10}`\n"
        packed += header.encode() + body + b"\n" * (len(body) % 2)
    return packed
