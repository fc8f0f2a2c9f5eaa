"""Sources that only nvcc's front end accepts."""

from array import array

import pytest
from cmake_support import images
from reading import section_names

from ptxtool.run import launch

ONLY_NVCC = {
    "single-percent": ('asm("mov.u32 %0, %lanemask_lt;" : "=r"(out[threadIdx.x]));', [0, 1, 3, 7]),
    "string-constraint": (
        'static constexpr char part[] = ".hi";'
        'asm("mul%1.u32 %0, %2, %2;" : "=r"(out[threadIdx.x]) : "C"(part), "r"(threadIdx.x << 16));',
        [0, 1, 4, 9],
    ),
    "shared-defaults": (
        "struct Best { int index = -1; }; __shared__ Best best[4]; best[threadIdx.x].index = threadIdx.x;"
        "__syncthreads(); out[threadIdx.x] = best[3 - threadIdx.x].index;",
        [3, 2, 1, 0],
    ),
    "no-comma": (
        'asm("add.u32 %0, %1, %2;" : "=r"(out[threadIdx.x]) : "r"(threadIdx.x) "r"(1));',
        [1, 2, 3, 4],
    ),
}


@pytest.mark.parametrize("name", ONLY_NVCC)
def test_it_goes_through_nvcc_with_one_line(project, name):
    body, expected = ONLY_NVCC[name]
    project.write("k.cu", f"__global__ void k(int *out) {{ {body} }}")
    project.ptxtool("compile", "k.cu", "-o", "k.o", "--compiler", "clang", status=1)
    said = project.ptxtool("compile", "k.cu", "-o", "k.o").stderr
    assert said.startswith("ptxtool: note: k.cu went through nvcc: k.cu:1:")
    assert said.count("ptxtool") == 1 and "error" not in said
    out = array("i", [9] * 4)
    launch(project.link("k.fatbin", "k.o"), "k", out, block=4, device="cpu")
    assert list(out) == expected


def test_an_ordinary_mistake_is_reported_once(project):
    project.write("k.cu", "__global__ void k() { missing(1; }")
    said = project.ptxtool("compile", "k.cu", "-o", "k.o", "--arch=80,90", status=1).stderr
    assert "nvcc" not in said and said.count("expected ')'") == 1


@pytest.mark.parametrize("compiled_as", ["Release", "Debug"])
@pytest.mark.parametrize("linked_as", ["Release", "Debug"])
def test_it_joins_the_link_under_the_links_policy(project, compiled_as, linked_as):
    options = "--arch", "80,90", "--build-type", compiled_as
    source = 'extern "C" __device__ int twice(int); __global__ void k(int *p) { *p = twice(*p) + __CUDA_ARCH__; }'
    kernel = project.compile("ké 1.cu", source, "--compiler", "nvcc", *options)
    library = project.compile("twice.c", "int twice(int n) { return 2 * n; }", *options)
    inputs = kernel, library, "--build-type", linked_as
    image = project.link("k.fatbin", *inputs, "--arch", "80,90")
    assert images(image) == ["sm_80.cubin", "sm_80.ptx", "sm_90.cubin", "sm_90.ptx"]
    out = array("i", [2])
    launch(image, "k", out, device="cpu")
    assert out[0] == 804
    sections = section_names(project.link("k.cubin", *inputs, "--arch", "90"))
    assert ".debug_line" in sections
    if compiled_as == "Debug":
        assert (".debug_info" in sections) == (linked_as == "Debug")


@pytest.mark.parametrize("compiler", ["clang", "nvcc"])
def test_the_depfile_has_the_headers_of_every_architecture(project, compiler):
    project.write("old gpu.h", ""), project.write("new.h", "")
    source = '#if __CUDA_ARCH__ < 900\n#include "old gpu.h"\n#else\n#include "new.h"\n#endif'
    project.compile(
        "k.cu", source, "--arch", "80,90", "--compiler", compiler, "--", "-MD", "-MF", "k.d"
    )
    rule = (project.folder / "k.d").read_text()
    assert rule.startswith("k.cu.o:") and "old\\ gpu.h" in rule and "new.h" in rule


def test_it_is_for_cuda_alone(project):
    project.write("k.c", "")
    said = project.ptxtool("compile", "k.c", "-o", "k.o", "--compiler", "nvcc", status=2).stderr
    assert "is for .cu files" in said
