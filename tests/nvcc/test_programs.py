"""Programs from ptxtool-nvcc do what nvcc's do, alone and linked with other compilers' objects."""

import shlex
from pathlib import Path

import pytest
from nvcc_support import ARCH, RUNNABLE, cuda_home
from support import run

from ptxtool.toolkit.clang import find_clang

SOURCES = Path(__file__).with_name("sources")
LAMBDAS = "--extended-lambda", "--expt-relaxed-constexpr"
DEFINES = """#include <cstdio>
__managed__ int total = 5;
__constant__ int table[3] = {1, 2, 3};
__device__ int twice(int x) { return 2 * x; }
static __global__ void own() { total += 100; }
__global__ void add(int x) { total += x; }
void launch_own() { own<<<1, 1>>>(); }
"""
USES = """#include <cstdio>
extern __managed__ int total;
extern __constant__ int table[3];
__device__ int twice(int);
__global__ void add(int);
void launch_own();
static __global__ void own() { total += twice(table[2]); }
int main() {
  total++;
  own<<<1, 1>>>();
  add<<<1, 1>>>(1000);
  launch_own();
  int status = cudaDeviceSynchronize(), copy[3];
  status |= cudaMemcpyFromSymbol(copy, table, sizeof copy);
  printf("%d %d %d\\n", status, total, copy[1]);
}
"""
SEPARABLE_RESULT = "0 1112 2\n"


@pytest.fixture
def separable(folder):
    folder.write("defines.cu", DEFINES)
    folder.write("uses.cu", USES)
    return folder


@pytest.mark.parametrize("flags", [["-O2"], ["-G", "-g"], ["-rdc=true", "-O1"]], ids=" ".join)
def test_one_file_prints_what_nvccs_build_does(folder, flags):
    command = SOURCES / "everyday.cu", ARCH, RUNNABLE, *LAMBDAS, *flags
    folder.quietly(*command)
    folder.nvidias(*command, "-o", "theirs")
    ours, wide, _ = folder.output_of().rpartition("wide 48 48\n")
    assert wide, "a long double takes the host's room, which it does not under nvcc"
    assert ours == folder.output_of("theirs").rpartition("wide")[0]


@pytest.mark.parametrize("by_nvcc", [[], ["defines"], ["uses"], ["defines", "uses"]], ids=str)
def test_separable_objects_of_both_compilers_link(separable, by_nvcc):
    for name in "defines", "uses":
        compiler = separable.nvidias if name in by_nvcc else separable.quietly
        compiler("-dc", ARCH, f"{name}.cu")
    separable.quietly(ARCH, RUNNABLE, "defines.o", "uses.o", "-Xptxtool=--partition-size=1")
    assert separable.output_of() == SEPARABLE_RESULT


def test_a_device_link_serves_the_hosts_own_linker(separable):
    separable.quietly("-dc", ARCH, "-O2", "defines.cu", "uses.cu")
    separable.quietly("-lib", "defines.o", "-o", "libdefines.a")
    separable.quietly("-dlink", ARCH, "uses.o", "-L.", "-ldefines")
    libraries = f"{cuda_home()}/lib64"
    runtime = f"-L{libraries}", "-lcudart", f"-Wl,-rpath,{libraries}"
    run("g++", "uses.o", "a_dlink.o", "libdefines.a", *runtime, cwd=separable.folder)
    assert separable.output_of() == SEPARABLE_RESULT
    assert "_Z5twicei" not in separable.dump("a.out", "-ptx"), "the call is inlined across files"


def test_an_undefined_function_is_explained(separable):
    separable.write("defines.cu", DEFINES.replace("twice(int x)", "twice(long x)"))
    said = separable.nvcc("-rdc=true", "defines.cu", "uses.cu", status=1)
    assert "undefined symbol: twice(int)" in said and "uses.cu:7" in said


def test_shared_libraries_keep_their_own_kernels(folder):
    for name, value in ("first", 1), ("second", 2):
        folder.write(
            f"{name}.cu",
            f"""__device__ int value = {value};
            template <class T> __global__ void get(T *p) {{ *p = value; }}
            int {name}() {{ int *p; cudaMallocManaged(&p, 4); get<<<1, 1>>>(p); cudaDeviceSynchronize(); return *p; }}""",
        )
        folder.quietly("-shared", "-Xcompiler", "-fPIC", RUNNABLE, f"{name}.cu", f"-o=lib{name}.so")
    folder.write(
        "main.cpp",
        '#include <cstdio>\nint first(), second(); int main() { printf("%d %d", first(), second()); }',
    )
    run("g++", "main.cpp", "-L.", "-lfirst", "-lsecond", "-Wl,-rpath,$ORIGIN", cwd=folder.folder)
    assert folder.output_of() == "1 2"


def test_a_kernel_is_launched_from_other_compilers_code(folder):
    declared = "#include <cuda_runtime.h>\n#include <cstdio>\ntemplate <int N> __global__ void put(int *);\n"
    body = "template <int N> __global__ void put(int *p) { *p += N; } template __global__ void put<7>(int *);"
    folder.write("kernel.cu", declared + body)
    folder.write(
        "main.cpp",
        declared
        + """int main() { int *p; cudaMallocManaged(&p, 4); *p = 1; void *arguments[] = {&p};
        int status = cudaLaunchKernel((void *)put<7>, 1, 1, arguments, 0, 0);
        cudaDeviceSynchronize(); printf("%d %d", status, *p); }""",
    )
    folder.quietly(RUNNABLE, "kernel.cu", "main.cpp")
    assert folder.output_of() == "0 8"


def test_the_static_runtime_and_the_drivers_stub_link(folder):
    folder.write(
        "main.cu",
        "#include <cuda.h>\n__global__ void k() {}\nint main() { k<<<1, 1>>>(); return cuInit(0); }",
    )
    folder.quietly("main.cu", "-lcuda")
    needs = run("readelf", "--dynamic", folder.folder / "a.out").stdout
    assert "[libcuda.so.1]" in needs and "libcudart" not in needs and "stubs" not in needs


def test_host_code_does_not_read_a_blank_for_a_constant(folder):
    folder.write("defines.cu", "extern __constant__ const int table[3] = {1, 2, 3};")
    folder.write(
        "uses.cu",
        '#include <cstdio>\nextern __constant__ const int table[3];\nint main(int n, char **) { printf("%d", table[n]); }',
    )
    command = "-rdc=true", RUNNABLE, "defines.cu", "uses.cu"
    folder.nvcc(*command)
    folder.nvidias(*command, "-o", "theirs")
    assert folder.output_of() == folder.output_of("theirs")


def test_a_table_that_nothing_writes_becomes_a_constant(folder):
    source = """#include <cstdio>
      __constant__ int fixed[2] = {1234, 2}, set[2] = {1, 2};
      __device__ int read[2] = {5, 6}, written[2] = {7, 8}, pointed[2] = {9, 10}, *pointer = pointed;
      __global__ void change(int i) { written[i] = 70, pointer[i] = 90; }
      __global__ void show(int i) { printf("%d %d %d %d %d", fixed[0], set[0], read[i], written[i], pointed[i]); }
      int main() {
        int value = 30;
        cudaMemcpyToSymbol(set, &value, sizeof value);
        change<<<1, 1>>>(0);
        show<<<1, 1>>>(0);
        return cudaDeviceSynchronize() || !isfinite(1.0f * value);
      }"""
    folder.quietly(folder.write("k.cu", source), ARCH, RUNNABLE, "--keep")
    assert folder.output_of() == "1234 30 5 70 90"
    ptx = (folder.folder / "k.ptx").read_text()
    assert "fixed" not in ptx and ptx.count("ld.global.nc") == 1


@pytest.mark.parametrize("flags", [[], ["-rdc=true"]], ids=str)
@pytest.mark.parametrize("kind", ["static __constant__", "inline __device__"])
def test_a_headers_host_code_reaches_its_variable(folder, kind, flags):
    """Which a precompiled header does not record."""
    setter = "inline int set(int value) { return cudaMemcpyToSymbol(kept, &value, sizeof value); }"
    folder.write("kept.h", f"#include <cstdio>\n{kind} int kept = 1;\n{setter}")
    source = """#include "kept.h"
      __global__ void show() { printf("%d", kept); }
      int main() { int status = set(7); show<<<1, 1>>>(); return status | cudaDeviceSynchronize(); }"""
    folder.quietly(folder.write("k.cu", source), ARCH, RUNNABLE, "-DA", *flags)
    assert folder.output_of() == "7"


def test_an_edit_to_a_kernel_keeps_the_hosts_machine_code(folder):
    real, log = shlex.join(find_clang().command), folder.folder / "log"
    clang = folder.write("clang", f'#!/bin/sh\necho "$*" >>"{log}"\nexec {real} "$@"')
    clang.chmod(0o755)
    source = """#include <cstdio>
      __global__ void k() {{ printf("{} "); }}
      int main() {{ k<<<1, 1>>>(); cudaDeviceSynchronize(); printf("{}"); }}"""
    for words, generated in (("a", "b"), 1), (("c", "b"), 1), (("c", "d"), 2):
        folder.write("k.cu", source.format(*words))
        folder.quietly("k.cu", ARCH, RUNNABLE, env={"PTXTOOL_CLANG": clang})
        assert folder.output_of() == " ".join(words)
        assert log.read_text().count("host.ll") == generated


def test_host_code_that_overflows_does_what_it_does_under_gcc(folder):
    source = """#include <vector>
      int main() {
        std::vector<int> squares(100000);
        for (unsigned i = 0; i < squares.size(); i++) squares[i] = i * i;
        const int *volatile hidden = squares.data(), *seen = hidden;
        for (int i = 0; i < 100000; i++) if (seen[i] != i * i) return 1;
      }"""
    folder.quietly(folder.write("k.cu", source), "-O3")
    run(folder.folder / "a.out")
