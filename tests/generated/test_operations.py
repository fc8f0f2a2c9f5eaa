"""Every IR operation computes what it does on the host, whose back end shares nothing with ours."""

import ctypes
import sys
from pathlib import Path

import pytest
from generated.breadth import ASKED
from generated.operations import SLOT, TRIALS, table
from gpu_kit import recorder
from support import run

from ptxtool.run import Module
from ptxtool.support.errors import ToolError

CASES = table()
SLICES = 40  # a run with SEEDS tries them all, and any other one for each target
TARGETS = [(arch, kind) for arch in ("75", "90", "120") for kind in ("Release", "Debug")]
RUNS = [
    (*target, part)
    for number, target in enumerate(TARGETS)
    for part in (range(SLICES) if ASKED else [7 * number % SLICES])
]


def on_the_host(project, cases):
    text = "".join(case.function(f"f{n}") for n, case in enumerate(cases))
    # The host has no instruction for these on every type, and they change no number.
    project.write("host.ll", text.replace("llvm.canonicalize(", "llvm.arithmetic.fence("))
    clang = sys.executable, "-m", "ziglang", "clang", "-fPIC", "-w", "-c"
    run(*clang, "host.ll", "-o", "host.o", cwd=project.folder)
    run(*clang, "-O1", Path(__file__).with_name("bfloat.c"), "-o", "bfloat.o", cwd=project.folder)
    run("cc", "-shared", "host.o", "bfloat.o", "-o", "host.so", "-lm", cwd=project.folder)
    library = ctypes.CDLL(project.folder / "host.so")
    for n, case in enumerate(cases):
        library[f"f{n}"](bytes(case.inputs()), out := ctypes.create_string_buffer(SLOT * TRIALS))
        yield out.raw


def failures(project, pairs, options, attributes=""):
    """A link that fails is halved until the cases at fault stand alone."""
    kernels = (
        case.function(f"k{n}", "ptx_kernel", attributes) for n, (case, _) in enumerate(pairs)
    )
    project.write("k.ll", "".join(kernels))
    done = project.ptxtool("link", "k.ll", "-o", "k.fatbin", "-j1", *options, status=None)
    if done.returncode and len(pairs) > 1:
        for half in pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]:
            yield from failures(project, half, options, attributes)
    elif done.returncode:
        yield f"{pairs[0][0].name}: {' '.join(done.stderr.split())[:400]}"
    else:
        yield from wrong_values(project.folder / "k.fatbin", pairs)


def wrong_values(image, pairs):
    module = Module(image, device="cpu")
    for n, (case, expected) in enumerate(pairs):
        try:
            if expected:
                with recorder.paused(case.result.element.is_float):  # NaNs differ in their bits
                    module.launch(f"k{n}", case.inputs(), out := bytearray(SLOT * TRIALS))
                yield from (
                    f"{case.name}: {text}" for text in [*case.differences(out, expected)][:1]
                )
        except ToolError as error:
            yield f"{case.name}: {error}".splitlines()[0]
            module = Module(image, device="cpu")
    module.close()


@pytest.mark.parametrize(("arch", "build_type", "part"), RUNS)
@pytest.mark.gpu_kit("repairs")
def test_values(project, arch, build_type, part):
    cases = CASES[part::SLICES]
    pairs = list(zip(cases, on_the_host(project, cases), strict=True))
    found = list(failures(project, pairs, ["--arch", arch, "--build-type", build_type]))
    assert not found, "\n".join(["", *found])


@pytest.mark.parametrize("arch", ["75", "90", "120"])
def test_floats_assemble_when_denormals_are_flushed(project, arch):
    cases = [
        case for case in CASES if any(t.element.is_float for t in (case.result, *case.operands))
    ]
    pairs = [(case, None) for case in cases[:: 1 if ASKED else SLICES]]
    flushing = '"denormal-fp-math-f32"="preserve-sign,preserve-sign"'
    batches = (pairs[start : start + 100] for start in range(0, len(pairs), 100))
    found = [
        each for some in batches for each in failures(project, some, ["--arch", arch], flushing)
    ]
    assert not found, "\n".join(["", *found])
