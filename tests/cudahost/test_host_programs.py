"""Host programs from nvcc and from clang, with a GPU or with the stand-ins for its libraries."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from cudahost.kit import PROGRAMS, SHARED, nvcc
from offload_support import clang, flags
from support import CUDA, DEVICES, SCRIPTS, also_for_this_gpu, ptxtool, run

from ptxtool.cudahost import calls, libraries
from ptxtool.cudahost.calls import table

AS_DOCUMENTED = """properties arguments copies boxes symbols registered launches_do_not_block streams
    threads forked refused_launches cooperative limits system_atomics assertion trap
    registered_copies stores_beside_a_kernels"""
EMPTY = "__global__ void k() {}\nint main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }"


@pytest.fixture(scope="module", params=["nvcc", "clang"])
def program(request, tmp_path_factory):
    source, output = PROGRAMS / "runtime.cu", tmp_path_factory.mktemp("host") / "a program é"
    if request.param == "nvcc":
        return nvcc(source, output, *also_for_this_gpu(75))
    compile_ = *flags("cuda"), "--offload-arch=sm_75", "-O1", "-gline-tables-only", "-c", source
    run(clang(22, "clang++"), *compile_, "-o", f"{output}.o")
    link = *flags("link"), f"{output}.o", *SHARED, f"-Wl,-rpath,{CUDA / 'lib'}"
    run(clang(22, "clang++"), *link, "-o", output)
    return output


def emulated(*command, status=0):
    return ptxtool("run", "--device=cpu", *command, status=status)


@DEVICES
def test_the_runtime_does_what_its_documents_say(program, device):
    for case in AS_DOCUMENTED.split():
        done = ptxtool("run", f"--device={device}", program, case)
        assert case in ("assertion", "trap") or not done.stderr
    printed = ptxtool("run", f"--device={device}", program, "printing").stdout
    assert printed == "before\ndevice 7\nafter\n"


@pytest.mark.parametrize(
    ("case", "report"),
    [
        ("wild", "offset 16 of a buffer from cudaMallocManaged (16 bytes)"),
        ("wild_and_never_waited_for", "invalid write of 4 bytes"),
        ("wild_long_after_the_end", "invalid write of 4 bytes"),
        ("misaligned", "misaligned write"),
        ("hosts_pointer", "invalid write of 4 bytes"),
        ("race", "data race on global memory"),
        ("deep_recursion", "stack overflow"),
    ],
)
def test_a_wild_access_fails_the_run_though_the_program_is_content(program, case, report):
    said = emulated(program, case, status=1).stderr
    assert report in said
    assert "runtime.cu:" in said


def test_a_call_that_we_lack_is_named(program):
    assert "does not support cudaGraphCreate" in emulated(program, "unsupported").stderr


def test_the_cache_may_have_any_name(program, tmp_path):
    env = {"PTXTOOL_CACHE_DIR": str(tmp_path / "a:b;é $LIB")}
    assert "device 7" in ptxtool("run", "--device=cpu", program, "printing", env=env).stdout


def test_the_programs_end_is_the_runs(program):
    emulated(program, "killed", status=-signal.SIGABRT)
    emulated("sh", "-c", "exit 9", status=9)


def test_a_signal_is_passed_on_whichever_thread_gets_it(program):
    command = [SCRIPTS / "ptxtool", "run", "--device=cpu", program, "endless"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL) as runner:
        try:
            runner.stdout.readline()
            time.sleep(0.2)
            other = min(
                {int(each) for each in os.listdir(f"/proc/{runner.pid}/task")} - {runner.pid}
            )
            assert not ctypes.CDLL(None).tgkill(runner.pid, other, signal.SIGTERM)
            assert runner.wait(10) == -signal.SIGTERM
        finally:
            runner.kill()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_the_run_and_nothing_listens(program, number):
    command = [SCRIPTS / "ptxtool", "run", "--device=cpu", program, "endless"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL) as runner:
        child = Path(f"/proc/{int(runner.stdout.readline())}")
        opened = [each for each in Path(f"/proc/{runner.pid}/fd").iterdir() if int(each.name) > 2]
        assert not any("socket" in os.readlink(each) for each in opened if each.exists())
        runner.send_signal(number)
        assert runner.stdout.read() == b""  # which returns once nothing holds the pipe
        assert runner.wait() == -number
    time.sleep(0.1)
    assert not child.exists() or "zombie" in (child / "status").read_text()


@DEVICES
def test_thrust_sorts_and_scans(tmp_path, device):
    built = nvcc(PROGRAMS / "libraries.cu", tmp_path / "a", *also_for_this_gpu(80))
    for case in "thrust", "managed_variable":
        assert not ptxtool("run", f"--device={device}", built, case).stderr


def test_what_cannot_be_served_never_passes(project):
    source = project.write("k.cu", EMPTY)
    static = nvcc(source, project.folder / "static", runtime=[f"-L{CUDA / 'lib'}"])
    for command in [static], ["sh", "-c", f"'{static}'; true"]:
        assert "CUDA_RUNTIME_LIBRARY to Shared" in emulated(*command, status=1).stderr
    real = nvcc(source, project.folder / "real", "-gencode=arch=compute_80,code=sm_80")
    assert "code=compute_80" in emulated(real, status=1).stderr


def test_separately_compiled_files_are_joined(project):
    main = """extern __device__ int offset; __device__ int twice(int); __managed__ int result;
      static __global__ void k() { result = twice(20) + offset; }
      int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); return result; }"""
    other = "__device__ int offset = 2; static __global__ void k() {}\n__device__ int twice(int n) { return 2 * n; }"
    sources = project.write("main.cu", main), project.write("other.cu", other)
    (project.folder / "libcudart.so").symlink_to(CUDA / "lib/libcudart.so.13")
    shared = f"-L{project.folder}", f"-L{CUDA / 'lib'}", "-cudart=shared"
    built = nvcc(sources[0], project.folder / "a", sources[1], "-rdc=true", runtime=shared)
    emulated(built, status=42)


def test_the_gpu_follows_the_image(project):
    source = """#include <cstdio>
      __global__ void k() {}
      int main() { cudaDeviceProp p; cudaGetDeviceProperties(&p, 0); k<<<1, 1>>>();
        printf("%d.%d %zu %d", p.major, p.minor, p.sharedMemPerBlockOptin >> 10, cudaGetLastError()); }"""
    built = nvcc(project.write("k.cu", source), project.folder / "k", "-arch=compute_86")
    assert emulated(built).stdout == "8.6 99 0"
    assert emulated("--arch=90", built).stdout == "9.0 227 0"
    assert emulated("--arch=sm_75", built).stdout == "7.5 64 209"


@DEVICES
def test_nvidias_python_bindings_run_two_modules(project, device):
    source = '__constant__ int factor;\nextern "C" __global__ void scale(int *p) { p[blockIdx.x * 4 + threadIdx.x] *= factor; }'
    images = [project.link(name, project.compile("k.cu", source)) for name in ("k.fatbin", "k.ptx")]
    done = ptxtool("run", f"--device={device}", sys.executable, PROGRAMS / "driver.py", *images)
    assert done.stdout == "6 30 54\n"


def test_our_own_gpu_loader_runs_on_the_stand_in(project):
    image = project.program(
        "a.c", "#include <stdio.h>\nint main(int n, char **w) { puts(w[1]); return 4; }"
    )
    inner = SCRIPTS / "ptxtool", "run", "--device=gpu", image, "word"
    assert emulated(*inner, status=4).stdout == "word\n"


def test_every_call_in_the_table_is_one_of_cudas():
    calls.register()
    assert table.CALLS.keys() <= set(libraries.built().names)
