"""What an image asks of a driver: its PTX version, CUDA 12's tools, the JIT's flags, the stack."""

import json
import re

import pytest
from support import CUDA, CUDA12, KERNEL, run

from ptxtool.target import drivers
from ptxtool.toolkit.cuda import find_toolkit

CUDA_12 = {"PTXTOOL_CUDA_VERSION": "12"}
RECURSIVE = f"""
__attribute__((noinline)) int wide(int n) {{ volatile int row[999]; row[n] = n; return row[1]; }}
int fib(int n) {{ volatile int row[30]; row[n] = n; return n < 2 ? row[1] : fib(n - 1) + fib(n - 2); }}
{KERNEL} void k(int *out) {{ *out = wide(fib(*out)); }}"""


def accepts(project, ptx, arch, toolkit=CUDA):
    command = toolkit / "bin/ptxas", f"-arch=sm_{arch}", project.write("peer.ptx", ptx)
    return not run(*command, "-o", "/dev/null", status=None).returncode


def extracted(path):
    said = run(CUDA / "bin/cuobjdump", "-ptx", path).stdout
    return [re.split(r"\nFatbin ", f".version{each}")[0] for each in said.split("\n.version")[1:]]


@pytest.mark.parametrize("output", ["k.ptx", "k.fatbin"])
@pytest.mark.parametrize(
    ("arch", "code", "version"),
    [
        ("80", "*out = 1;", 70),
        ("75", "*out = *(volatile int *)__builtin_alloca(*out);", 73),
        ("90a", "*out = 1;", 80),
        ("90", "__atomic_thread_fence(__ATOMIC_ACQUIRE);", 86),
        ("80", f"}} struct B {{ char c[5000]; }}; {KERNEL} void big(struct B b) {{", 81),
    ],
)
def test_ptx_has_the_oldest_version_that_ptxas_takes(project, output, arch, code, version):
    built = project.compile("k.c", f"{KERNEL} void k(int *out) {{ {code} }}")
    linked = project.link(output, built, "--arch", arch, "--partition-size=1")
    ptx = linked.read_text() if output == "k.ptx" else extracted(linked)[0]
    assert drivers.ptx_version(ptx) == version
    assert accepts(project, ptx, arch, CUDA12)
    assert not accepts(project, drivers.with_ptx_version(ptx, version - 1), arch)


def test_ptxas_takes_each_architectures_first_version(project):
    """These are the ISA's. ptxas also takes some older ones, whose drivers did not know the GPU."""
    for arch in find_toolkit().architectures:
        text = f".version {drivers.first_ptx(arch) / 10}\n.target {arch}\n.address_size 64\n"
        assert accepts(project, text, str(arch)[3:]), arch


@pytest.mark.parametrize("build_type", ["Release", "Debug"])
def test_cuda_12s_wheels_split_link_and_pack(project, build_type):
    source = r"""
    #include <cuda_fp16.h>
    static_assert(CUDART_VERSION / 1000 == 12 && __CUDACC_VER_MAJOR__ == 12);
    __device__ float twice(float x) { return __half2float(__float2half(x) + __float2half(x)); }
    __device__ int main() {
      char text[9];
      snprintf(text, sizeof text, "%g", twice(1.25));
      return printf("%s\n", text), 0;
    }""".replace("#include", "#include <stdio.h>\n#include", 1)
    options = "--arch=60,70,80", f"--build-type={build_type}"
    built = project.compile("k.cu", source, "--arch=60", options[1], env=CUDA_12)
    program = project.link("k", built, *options, "--cuda-version=12", "--partition-size=100")
    assert project.ptxtool("run", "--device=cpu", program).stdout == "2.5\n"
    listed = run(CUDA / "bin/cuobjdump", "-lelf", program).stdout
    assert re.findall(r"sm_(\d+)\.cubin", listed) == ["60", "70", "80"]
    assert accepts(project, extracted(program)[1], "70", CUDA12)
    report = json.loads(project.ptxtool("inspect", "--json", program, env=CUDA_12).stdout)
    assert report["driver"] == "r525 (CUDA 12.0)"


def test_cuda_12s_linker_gives_reasons(project):
    table = "__attribute__((address_space(4), used)) const volatile char table{}[40000] = {{1}};"
    sources = (
        f"{table.format(n)} {KERNEL} void k{n}(int *o) {{ *o = table{n}[*o]; }}" for n in "12"
    )
    objects = [project.compile(f"{n}.c", text) for n, text in enumerate(sources)]
    assert "constant" in project.refusal(*objects, "--cuda-version=12", "--partition-size=1")
    assert "can be 12 or 13" in project.refusal(*objects, "--cuda-version=11", status=2)
    assert "--cuda-version 12" in project.refusal(*objects, "--arch=70")


@pytest.mark.parametrize("version", ["12", "13"])
def test_the_jit_gets_the_flags_of_ptxas(project, version):
    def flags(build_type, *options):
        built = project.compile(
            "k.c", f"{KERNEL} void k(int *o) {{ ++*o; }}", "--build-type", build_type
        )
        linked = project.link(
            "k.fatbin", built, "--build-type", build_type, f"--cuda-version={version}", *options
        )
        return re.search("ptxasOptions = (.*)", run(CUDA / "bin/cuobjdump", "-ptx", linked).stdout)[
            1
        ]

    assert flags("Debug") == "-O0 -g --dont-merge-basicblocks --return-at-end"
    asked = "-Xptxas=-dlcm=cg", "-Xptxas=-v"
    assert flags("Release", *asked) == "-O3 --generate-line-info --def-load-cache=cg"


@pytest.mark.parametrize(("arch", "version"), [(60, 12), (70, 12), (80, 13), (90, 13), (120, 13)])
def test_a_stack_that_cannot_be_sized_gets_a_figure(project, arch, version):
    options = f"--arch={arch}", f"--cuda-version={version}", project.compile("k.c", RECURSIVE)
    said = project.ptxtool("link", *options, "-o", "k.cubin").stderr
    fixed, level = map(
        int, re.search(r"takes (\d+) bytes, and up to (\d+) .* in fib", said).groups()
    )
    figure = int(re.search(r"cudaLimitStackSize, (\d+)", said)[1])
    assert fixed > 4 * 999 and 4 * 30 < level < 400
    assert 0 <= figure - (fixed + 64 * level) < 1024
    assert f"set the stack to {figure}" in project.ptxtool("inspect", "k.cubin").stdout
    assert not project.ptxtool(
        "link", *options, "-o", "k.cubin", "--suppress-stack-size-warning"
    ).stderr


def test_alloca_is_named_too(project):
    source = f"""
    __attribute__((noinline)) int f(int n) {{ volatile int *p = __builtin_alloca(n); return p[1]; }}
    {KERNEL} void k(int *out) {{ *out = f(*out); }}"""
    arguments = project.compile("k.c", source), "--partition-size=1"
    assert "KiB of alloca" in project.ptxtool("link", *arguments, "-o", "k.cubin").stderr
