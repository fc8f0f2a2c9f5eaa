"""Build a small kernel with the real commands, run it, and check what it computes."""

import sys
from array import array
from pathlib import Path

from ptxtool.support.errors import InputError, ToolError, message
from ptxtool.support.process import run
from ptxtool.support.scratch import scratch_folder
from ptxtool.toolkit.cuda import find_toolkit
lazy from ptxtool.run import Module
lazy from ptxtool.target.gpus import installed_architectures

# It needs CUDA's headers, libdevice, shared memory and a barrier.
_SOURCE = """\
extern "C" __global__ void trial(float *values) {
  __shared__ float roots[32];
  roots[threadIdx.x] = sqrtf(values[threadIdx.x]);
  __syncthreads();
  values[threadIdx.x] = roots[31 - threadIdx.x];
}
"""
_THREADS = 32


def build_and_run() -> str:
    toolkit = find_toolkit()
    known = {arch.number for arch in toolkit.architectures}
    gpus = [number for number in installed_architectures() if number in known]
    arch = f"sm_{gpus[0] if gpus else min(known)}"
    with scratch_folder() as folder:
        source, built = Path(folder, "trial.cu"), Path(folder, "trial.o")
        source.write_text(_SOURCE)
        _ptxtool("compile", source, "-o", built, "--arch", arch, "--compiler", "clang")
        formats = ["fatbin"] if toolkit.has("fatbinary") else ["cubin", "ptx"]
        for image in (Path(folder, f"trial.{suffix}") for suffix in formats):
            _ptxtool("link", built, "-o", image, "--no-cache")
        device = _launch(image, "gpu" if gpus else "cpu")
    return f"built a kernel for {arch}, and it gave the right values on the {device}"


def _ptxtool(command: str, *arguments: str | Path) -> None:
    done = run([sys.executable, "-P", "-m", "ptxtool", command, *arguments])
    if done.returncode:
        raise InputError(
            message(
                f"'ptxtool {command}' fails on a small kernel:",
                *done.stdout.splitlines()[-12:],
                "try PTXTOOL_CLANG=builtin with PTXTOOL_CUDA_PATH unset, or reinstall ptxtool",
            )
        )


def _launch(image: Path, device: str) -> str:
    on_gpu = "check that the driver is as new as the toolkit (nvidia-smi shows its CUDA version)"
    way_out = on_gpu if device == "gpu" else "this is a bug in ptxtool; please report it"
    values = array("f", (n * n for n in range(_THREADS)))
    try:
        with Module(image, device=device) as module:
            module.launch("trial", values, block=_THREADS)
    except ToolError as error:
        raise InputError(
            message(f"the kernel builds, but does not run: {error}", way_out)
        ) from None
    if list(values) != list(reversed(range(_THREADS))):
        raise InputError(message(f"the kernel gave wrong values on the {module.device}", way_out))
    return module.device
