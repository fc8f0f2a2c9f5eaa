"""Each way to split a link and to join it again, with cubins for every generation of GPU."""

import json

import numpy as np
import pytest
from generated import several_files
from support import Project, run, system_tool

from ptxtool.run import Module

pytestmark = pytest.mark.gpu_kit("joins")

ARCHITECTURES = {12: ["60", "70", "75", "80", "90"], 13: ["75", "80", "90", "100", "120"]}
SPLIT, WHOLE = 1, 100_000_000
SOURCE = """
__device__ unsigned launches;
__constant__ unsigned factors[2] = {3, 5};
__shared__ unsigned tile[32];
#define STEP(n) \\
  __device__ CALLED unsigned step##n(unsigned x) { return SHUFFLED(x * factors[n] + launches); } \\
  extern "C" __global__ void k##n(unsigned *p) { \\
    unsigned x = EXCHANGED(step##n(p[threadIdx.x])); \\
    p[threadIdx.x] = step0(x); \\
    __syncthreads(); \\
    if (!threadIdx.x) launches++; \\
  }
STEP(0) STEP(1)
"""
PLAIN = {"CALLED": "", "SHUFFLED(x)": "(x)", "EXCHANGED(v)": "(v)"}
SHARING = {
    "data": PLAIN,
    "shuffles": PLAIN | {"SHUFFLED(x)": "__shfl_xor_sync(~0u, x, 1)"},
    "calls": PLAIN | {"CALLED": "__noinline__"},
    "shared memory": PLAIN
    | {"EXCHANGED(v)": "(tile[threadIdx.x] = v, __syncthreads(), tile[threadIdx.x ^ 2])"},
}


def expected(sharing):
    values, lanes = np.arange(32, dtype="u4"), np.arange(32)
    shuffle, exchange = lanes ^ (sharing == "shuffles"), lanes ^ 2 * (sharing == "shared memory")
    for launches, factor in enumerate([3, 5]):
        values = ((values * factor + launches)[shuffle][exchange] * 3 + launches)[shuffle]
    return values.tolist()


@pytest.mark.parametrize(
    ("sharing", "compiler", "build_type", "size", "cuda"),
    [
        *((sharing, "clang", "Release", SPLIT, 13) for sharing in SHARING),
        ("calls", "clang", "Release", WHOLE, 13),
        ("calls", "clang", "Debug", SPLIT, 13),
        ("calls", "nvcc", "Release", WHOLE, 13),
        ("data", "clang", "Release", SPLIT, 12),
        ("calls", "clang", "Debug", SPLIT, 12),
    ],
)
def test_kernels(project, sharing, compiler, build_type, size, cuda):
    defines = "".join(f"#define {name} {text}\n" for name, text in SHARING[sharing].items())
    common, every = (f"--build-type={build_type}", f"--cuda-version={cuda}"), ARCHITECTURES[cuda]
    options = *common, f"--compiler={compiler}", f"--arch={every[0]}"
    built = project.compile("k.cu", defines + SOURCE, *options)
    for output, arch in ("k.fatbin", ";".join(every)), ("k.ptx", every[0]):
        image = project.link(output, built, *common, f"--partition-size={size}", f"--arch={arch}")
        with Module(image, device="cpu") as module:
            values = np.arange(32, dtype="u4")
            module.launch("k0", values, block=32), module.launch("k1", values, block=32)
        assert values.tolist() == expected(sharing)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """The objects of a program that uses the device library, and what it prints."""
    project = Project(tmp_path_factory.mktemp("program"))
    files = several_files.program(range(3))
    sources = [project.write(name, text).name for name, text in files.items()][1:]
    run(system_tool("c++", "g++"), *sources, "-o", "host", cwd=project.folder)
    objects = [project.folder / project.compile(name, files[name]) for name in sources]
    return objects, run(project.folder / "host").stdout


@pytest.mark.parametrize("size", [200, WHOLE])
def test_a_program(project, program, size):
    objects, printed = program
    options = f"--partition-size={size}", "--time-trace=trace.json", "--no-cache"
    image = project.link("a.fatbin", *objects, "--arch=75;80;90", *options)
    events = json.loads((project.folder / "trace.json").read_text())["traceEvents"]
    assert size == WHOLE or sum(event["name"] == "ptxas" for event in events) > 3
    assert project.ptxtool("run", "--device=cpu", image).stdout == printed
