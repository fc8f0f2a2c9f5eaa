"""The loader with drivers as people have them, each played by a stand-in."""

import os
import re
import subprocess
import sys

import pytest
from cmake_support import images
from support import KERNEL, SCRIPTS, run

PLAIN = "int main(void) { return 0; }"
RECURSIVE = """int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
int main(int count, char **words) { return fib(count); }"""
R535 = {"VERSION": 12020}


def test_an_old_driver_gets_what_it_can_load(project, driver):
    built = project.compile("main.c", PLAIN)

    def attempt(*options, status=42):
        program = project.link("main.fatbin", built, *options)
        done = project.ptxtool("run", program, "x", env=driver | R535, status=status)
        return done.stdout + done.stderr

    assert "load ptx" in attempt("--arch=80")  # its PTX, since the cubin is CUDA 13's
    assert "load fatbin" in attempt("--arch=80", "--cuda-version=12")
    built = project.compile("main.c", 'int main(void) { asm("{.reg .b128 r;}"); }')
    said = attempt("--arch=80", status=1)
    assert "newer driver on sm_86: r545 (CUDA 12.3), and this is r535 (CUDA 12.2)" in said
    assert "--cuda-version 12 --arch 86" in said


def test_a_stub_or_an_ancient_driver_is_no_gpu(project, driver):
    names = "cuInit", "cuDriverGetVersion", "cuGetProcAddress_v2"
    project.write("stub.c", "".join(f"int {name}() {{ return 34; }}" for name in names))
    run("cc", "-shared", "-fPIC", "stub.c", "-o", "libcuda.so.1", cwd=project.folder)
    program = project.program("main.c", PLAIN)
    stub = {"LD_LIBRARY_PATH": project.folder}
    for env, reason in (stub, "a toolkit's stub"), (driver | {"VERSION": 11080}, "CUDA 11.8"):
        assert "on the CPU" in project.ptxtool("run", program, env=env).stderr
        assert reason in project.ptxtool("run", "--device=gpu", program, env=env, status=77).stderr


@pytest.mark.parametrize("suffix", ["fatbin", "ptx"])
@pytest.mark.parametrize(
    ("source", "free", "limits"),
    [
        (PLAIN, 16384, {}),
        (
            "#include <stdlib.h>\nint main(int n, char **v) { *v = malloc(n); }",
            16384,
            {2: 256 << 20},
        ),
        (RECURSIVE, 16384, {0: 32 << 10}),  # a quarter of the GPU
        (RECURSIVE, 2048, {0: 4 << 10}),
    ],
)
def test_only_what_an_image_needs_is_reserved(project, driver, suffix, source, free, limits):
    program = project.link(f"main.{suffix}", project.compile("main.c", source), "-u", "_start")
    said = project.ptxtool("run", program, "x", env=driver | {"FREE": free}, status=42).stdout
    assert {int(a): int(b) for a, b in re.findall(r"limit (\d) (\d+)", said)} == limits


def test_programs_that_do_not_fit_together_take_turns(project, driver):
    command = [SCRIPTS / "ptxtool", "run", "--stack-size=80K", project.program("m.c", PLAIN), "x"]
    env = {**os.environ, **driver, "TMPDIR": str(project.folder), "WAIT": "1"}
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, env=env, **pipes) as first:
        while not first.stdout.readline().startswith(b"_start"):
            assert first.poll() is None
        project.ptxtool(*command[1:2], *command[3:], env=env, status=42)  # a small one fits
        with subprocess.Popen(command, env=env, **pipes) as second:
            second.stdin.close()
            with pytest.raises(subprocess.TimeoutExpired):
                second.wait(2)
            first.stdin.close()
            assert (first.wait(60), second.wait(60)) == (42, 42)


@pytest.fixture
def pair(project):
    source = f"struct P {{ int a, b; }}; {KERNEL} void pair(struct P p, struct P *o) {{ *o = p; }}"
    return project.link("pair.cubin", project.compile("pair.c", source), "--arch=86")


def test_a_fault_spoils_neither_other_modules_nor_later_ones(pair, driver):
    script = f"""
import numpy as np, pytest
from ptxtool.run import KernelError, Module, launch
given, out = np.int32([3, 4]), np.zeros(2, np.int32)
with Module({str(pair)!r}) as other:
    for _ in range(2):
        with pytest.raises(KernelError, match="ILLEGAL_ADDRESS"):
            launch({str(pair)!r}, "pair", given, out, grid=13)
        launch({str(pair)!r}, "pair", given + out, out)
    other.launch("pair", (10 * out).tobytes(), out)
    print(other.device, out)"""
    assert "GPU (Stand-in, sm_86) [60 80]" in run(sys.executable, "-c", script, env=driver).stdout


def test_a_helpers_output_goes_where_the_callers_does_now(pair, driver, project):
    test = f"""
import pytest, ptxtool.run
@pytest.mark.parametrize("blocks", [1, 2])
def test(capfd, blocks):
    ptxtool.run.launch({str(pair)!r}, "pair", bytes(8), bytearray(8), grid=blocks)
    assert f"pair {{blocks}} 1 0" in capfd.readouterr().out"""
    run(sys.executable, "-m", "pytest", project.write("test_output.py", test), env=driver)


def test_a_program_that_names_no_gpu_gets_a_cubin_for_this_machines(project, driver):
    built, newer = project.compile("main.c", PLAIN), driver | {"MAJOR": 9, "MINOR": 0}
    assert images(project.link("main", built, env=newer)) == [
        "sm_75.ptx",
        "sm_90.cubin",
        "sm_90.ptx",
    ]
    assert images(project.link("main", built, "--arch=80", env=newer)) == [
        "sm_80.cubin",
        "sm_80.ptx",
    ]
    module = project.compile("k.c", f"{KERNEL} void k(void) {{}}")
    assert images(project.link("k.fatbin", module, env=newer)) == ["sm_75.cubin", "sm_75.ptx"]
