"""NVIDIA's headers give the same values through clang as under nvcc."""

from array import array
from contextlib import contextmanager
from pathlib import Path

import pytest
from reading import cuobjdump, symbols
from support import CUDA, CUDA12, Project, also_for_this_gpu, run

from ptxtool.run import Module, launch
from ptxtool.toolkit.cuda import find_toolkit

SOURCES = Path(__file__).parent / "sources"
THREADS, WORDS_PER_THREAD = 128, 512


@contextmanager
def built_both_ways(folder, source):
    """Ours, then nvcc's."""
    project, reference = Project(folder), folder / "nvcc.fatbin"
    project.ptxtool("compile", SOURCES / source, "-o", "ours.o", "--arch", "89")
    flags = "-fatbin", "--no-compress", "-w", *also_for_this_gpu(89, cubin=False)
    run(CUDA / "bin" / "nvcc", *flags, SOURCES / source, "-o", reference)
    with Module(project.link("ours.ptx", "ours.o")) as ours, Module(reference) as theirs:
        yield ours, theirs


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    with built_both_ways(tmp_path_factory.mktemp("intrinsics"), "intrinsics.cu") as both:
        yield both


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    with built_both_ways(tmp_path_factory.mktemp("libraries"), "libraries.cu") as both:
        yield both


def records(module, kernel, value_type="Q"):
    """For each value that a thread saw: the thread, its line * 100 + its size, and the value."""
    words = array("Q", bytes(8 * THREADS * WORDS_PER_THREAD))
    module.launch(kernel, words, array("I", bytes(8192)), grid=(1, 2), block=(8, 4, 2))
    values = array(value_type, words.tobytes())
    seen = [i for i in range(0, len(words), 2) if words[i]]
    assert len(seen) >= 8 * THREADS
    return [(i // WORDS_PER_THREAD, words[i], values[i + 1]) for i in seen]


@pytest.mark.parametrize("kernel", ["basics", "warp", "atomics", "intrinsics", "narrow_floats"])
@pytest.mark.gpu_kit("kernels")
def test_exact_values(images, kernel):
    for ours, theirs in zip(*(records(image, kernel) for image in images), strict=True):
        assert ours == theirs


@pytest.mark.parametrize(
    "kernel", ["with_cub", "with_thrust", "with_libcudacxx", "groups", "floats"]
)
@pytest.mark.gpu_kit("kernels")
def test_nvidias_libraries(libraries, kernel):
    for ours, theirs in zip(*(records(image, kernel) for image in libraries), strict=True):
        assert ours == theirs


def test_mathematics(images):
    for ours, theirs in zip(*(records(image, "mathematics", "d") for image in images), strict=True):
        assert ours == pytest.approx(theirs, rel=1e-5, abs=1e-6)


def test_atomics_are_relaxed_and_have_cudas_scopes(project):
    source = """extern "C" __global__ void k(int *p, float *f, unsigned long long *w) {
      atomicAdd(p, 1); atomicAdd_block(f, 1); atomicMax_system(w, 1); }"""
    ptx = project.link("k.ptx", project.compile("k.cu", source, "--arch", "80")).read_text()
    add, block, system = (line.split()[0] for line in ptx.splitlines() if "atom." in line)
    assert (add, block) == ("atom.global.add.u32", "atom.cta.add.f32")
    assert ".sys" in system
    assert "fence" not in ptx and "membar" not in ptx and "isspacep" not in ptx


def test_a_c_function_is_inlined_into_a_cuda_kernel(project):
    library = project.compile("twice.c", "int twice(int n) { return 2 * n; }")
    source = 'extern "C" __device__ int twice(int); __global__ void k(int *p) { *p = twice(*p); }'
    kernel = project.compile("k.cu", source, "--arch", "80")
    assert "call" not in project.link("k.ptx", kernel, library).read_text()


def test_printf_in_cuda_is_the_drivers(project):
    source = '__global__ void k(int n) { printf("%d\\n", n); }'
    ptx = project.link("k.ptx", project.compile("k.cu", source, "--arch", "80")).read_text()
    assert ptx.count(".func") == 1 and "vprintf" in ptx


STANDARD_LIBRARY = """
#include <cuda_runtime.h>
#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <complex>
#include <iostream>
#include <stdexcept>
#include <vector>

extern "C" __global__ void k(int *p) {
  std::vector<int> values(p, p + 4);
  std::reverse(values.begin(), values.end());
  assert(values.size() == 4);
  std::array<float, 2> sides = {float(values[0]), float(values[1])};
  int *sum = new int(std::abs(std::complex<float>(sides[0], sides[1])));
  p[0] = std::max(*sum, warpSize / 32) + std::lround(std::sqrt(100)) + strlen("ab");
  delete sum;
}

struct Failure : std::exception { const char *what() const noexcept override { return "no"; } };

int main() {
  int *p;
  if (cudaMalloc(&p, 16) != cudaSuccess) throw Failure();
  k<<<1, dim3(1, 1)>>>(p);
  std::cout << cudaGetErrorString(cudaDeviceSynchronize());
}
"""


@pytest.mark.parametrize("compiler", ["builtin", ""])
def test_a_file_with_the_standard_library_and_host_code(project, compiler):
    built = project.compile(
        "k.cu", STANDARD_LIBRARY, "--arch", "80", env={"PTXTOOL_CLANG": compiler}
    )
    values = array("i", [1, 2, 3, 4])
    with Module(project.link("k.fatbin", built)) as module:
        module.launch("k", values)
    assert values[0] == 5 + 10 + 2


@pytest.mark.parametrize("flags", [["-std=c++11"], ["-std=c++23"], ["-nostdlibinc"]])
def test_the_headers_are_silent_on_the_oldest_gpu(project, flags):
    source = "__global__ void k(double *p) { atomicAdd(p, __shfl_xor_sync(~0u, rsqrt(*p), 1)); }"
    target = ["--arch", "60", "--cuda-path", CUDA12]
    built = project.compile("k.cu", source, *target, "--", "-Wall", "-Wextra", "-Werror", *flags)
    assert project.link("k.cubin", built, *target).stat().st_size


@pytest.mark.parametrize("compiler", ["builtin", ""])
def test_ordinary_host_code_is_parsed_and_dropped(project, compiler):
    options = {"env": {"PTXTOOL_CLANG": compiler}}
    done = project.ptxtool("compile", SOURCES / "host_code.cu", "-o", "k.o", **options)
    assert done.stderr == ""
    values = array("i", [3])
    with Module(project.link("k.ptx", "k.o")) as module:
        module.launch("square", values)
    assert values[0] == 9


def test_every_listed_architecture_compiles(project):
    names = [str(arch) for arch in find_toolkit().architectures]
    assert "sm_100f" in names
    source = """#ifndef __CUDA_ARCH_FAMILY_SPECIFIC__
      #define __CUDA_ARCH_FAMILY_SPECIFIC__ 0
      #endif
      extern "C" __global__ void k(int *p) { p[0] = __CUDA_ARCH__, p[1] = __CUDA_ARCH_FAMILY_SPECIFIC__; }"""
    built = project.compile("k.cu", source, "--arch", ",".join(names))
    for name, expected in ("100", [1000, 0]), ("100f", [1000, 1000]), ("90a", [900, 900]):
        values = array("i", [0, 0])
        launch(project.link("k.fatbin", built, "--arch", name), "k", values, device="cpu")
        assert list(values) == expected
    assert project.link("all.fatbin", built, "--arch", ",".join(names)).exists()


@pytest.mark.parametrize("compiler", ["clang", "nvcc"])
def test_a_library_that_is_not_installed_is_named(project, compiler):
    project.write("k.cu", "#include <cusolver_in_no_toolkit.h>")
    said = project.ptxtool("compile", "k.cu", "-o", "k.o", "--compiler", compiler, status=1).stderr
    assert "pip install nvidia-cusolver" in said


@pytest.mark.parametrize("compiler", ["clang", "nvcc"])
def test_a_toolkit_named_by_cuda_home_gives_further_libraries(project, compiler):
    project.write("kit/include/cusolverDn.h", "#define FROM_THE_KIT 7")
    source = "#include <cusolverDn.h>\nstatic_assert(FROM_THE_KIT == 7);"
    project.compile(
        "k.cu", source, "--compiler", compiler, env={"CUDA_HOME": project.folder / "kit"}
    )


@pytest.mark.parametrize("compiler", ["clang", "nvcc"])
def test_a_kernel_may_use_the_device_runtime(project, compiler):
    source = """__global__ void child(int *p) { *p = 1; }
      __global__ void parent(int *p, cudaGraphConditionalHandle handle, cudaGraphDeviceNode_t node) {
        child<<<1, 1>>>(p);
        cudaGraphSetConditional(handle, 1);
        cudaGraphKernelNodeSetGridDim(node, dim3(2));
        cudaGraphKernelNodeSetEnabled(node, true);
      }"""
    built = project.compile(
        "k.cu", source, "--arch", "80", "--compiler", compiler, "--", "-rdc=true"
    )
    assert "__cudaCDP2GetParameterBuffer" in " ".join(symbols(project.link("k.cubin", built)))


@pytest.mark.parametrize("build_type", ["Release", "Debug"])
def test_managed_variables_and_register_limits(project, build_type):
    options = "--arch", "80", "--build-type", build_type
    first = project.compile("a.cu", "__managed__ int total = 5;", *options)
    source = (
        'extern __managed__ int total; extern "C" __global__ void __maxnreg__(40) k() { total++; }'
    )
    image = project.link("k.fatbin", first, project.compile("b.cu", source, *options), *options)
    ptx = cuobjdump("-ptx", image)
    assert ".attribute(.managed)" in ptx and ".maxnreg 40" in ptx
    with Module(image, device="cpu") as module:
        module.launch("k")
        assert module.read("total")[0] == 6


def test_the_indices_have_nvccs_types(project):
    source = """#include <type_traits>
      static_assert(std::is_same_v<decltype(threadIdx), const uint3>);
      static_assert(std::is_same_v<decltype(gridDim), const dim3>);
      __device__ __noinline__ int flat(const uint3 &place, dim3 size) { return place.x + size.x * place.y; }
      extern "C" __global__ void k(int *out) {
        auto block = blockIdx;
        auto [x, y, z] = threadIdx;
        out[block.x * 2 + x] = 100 * flat(blockIdx, gridDim) + flat(threadIdx, blockDim) + y + z;
      }"""
    for policy in "--build-type=Debug", "--build-type=Release":
        image = project.link("k.fatbin", project.compile("k.cu", source, policy), policy)
        launch(image, "k", out := array("i", [9] * 4), grid=2, block=2, device="cpu")
        assert list(out) == [0, 1, 100, 101]


def test_an_aligned_allocation_in_a_release_build(project):
    source = """#include <cuda/std/cstdlib>
      extern "C" __global__ void k(size_t *out) {
        void *block = cuda::std::aligned_alloc(256, 256);
        *(volatile size_t *)(out + threadIdx.x) = (size_t)block;
      }"""
    image = project.link("k.fatbin", project.compile("k.cu", source, "--", "-DNDEBUG"))
    launch(image, "k", out := array("Q", [0] * 4), block=4, device="cpu")
    assert len(set(out)) == 4 and all(each and each % 256 == 0 for each in out)


def test_a_kernel_that_hands_registers_between_warps_is_assembled_whole(project):
    source = """__device__ __noinline__ int twice(int n) { return 2 * n; }
      extern "C" __global__ void __launch_bounds__(384, 1) k(int *p) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        *p = 1; }
      extern "C" __global__ void other(int *p) { *p = twice(*p); }"""
    built = project.compile("k.cu", source, "--arch=90a")
    assert "USETMAXREG" in cuobjdump("-sass", project.link("k.cubin", built, "--partition-size=1"))
