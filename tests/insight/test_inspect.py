import random
import re

import pytest
from support import CUDA, KERNEL, ROOT, run, system_tool

from ptxtool import cli
from ptxtool.insight.report import FIGURES

ADD = 'extern "C" __global__ void add(float *p) { p[threadIdx.x] += 1; }'
TILE = """extern "C" __global__ void add(float *p) {
  __shared__ float tile[64];
  tile[threadIdx.x] = *p; __syncthreads(); *p = tile[3];
}"""
HEADER = ".version 8.0\n.target sm_80\n.address_size 64\n"


def figures(kernels):
    return {(k["name"], k["architecture"]): [k[each] for each in FIGURES] for k in kernels}


@pytest.mark.parametrize("compiler", ["clang", "nvcc"])
def test_an_array_on_the_stack_is_shown_with_its_line(project, compiler):
    source = """__noinline__ __device__ float pick(float *in, int at) {
      float kept[32];
      for (int i = 0; i < 32; i++) kept[i] = in[i] * i;
      return kept[at];
    }
    __global__ void indexed(float *p, int at) { *p = pick(p, at); }
    __global__ void prints(int x) { printf("%d", x); }"""
    built = project.compile("k.cu", f"#include <cstdio>\n{source}", "--compiler", compiler)
    said = project.ptxtool("inspect", project.link("k.fatbin", built)).stdout
    note, place = said[said.index("note:") :].splitlines()
    assert "indexed(float*, int)" in note and place.endswith("k.cu:5: read here")


def test_a_fatbin(built):
    report = built.inspect("kernels.fatbin")
    assert (report["format"], report["debug"]) == ("fatbin", "lines")
    assert report["architectures"] == ["sm_80", "sm_90"]
    images = sorted((image["architecture"], image["form"]) for image in report["images"])
    assert images == [("sm_80", "cubin"), ("sm_80", "ptx"), ("sm_90", "ptx")]
    tiled = [kernel for kernel in report["kernels"] if kernel["name"] == "tiled"]
    rows = sorted((k["architecture"], k["form"], k["shared"], k["occupancy"]) for k in tiled)
    assert rows == [("sm_80", "cubin", 1424, 1.0), ("sm_90", "ptx", 1424, 1.0)]
    manual = (ROOT / "docs" / "inspecting.md").read_text()
    assert [
        key for key in {**report, **report["images"][0], **tiled[0]} if f"`{key}`" not in manual
    ] == []


def test_the_table(built):
    text = built.ptxtool("inspect", "kernels.cubin", "--threads=32").stdout
    assert text.startswith("kernels.cubin: cubin\narchitectures: sm_80\ndebug information: lines\n")
    assert re.search(r"registers +spills +stack +shared +constant +occupancy\n", text)
    assert re.search(r"plain +\d+ +0 +0 +0 +400 +50% +at 32 threads, limited by block size", text)
    assert re.search(r"recurses +\d+ +0 +unbounded", text)
    assert "  stacked(float*, int)  " in text


def test_ptx_is_measured(built):
    kernels = built.kernels("kernels.ptx")
    assert (kernels["spills"]["registers"], kernels["tiled"]["shared"]) == (32, 1424)
    assert kernels["spills"]["spills"] > 0


def test_ptx_that_cannot_be_measured_has_unknown_figures(build):
    kernel = ".visible .entry k() { ret; }"
    calls = ".extern .func f();\n.visible .entry k() { call f, (); ret; }"
    for text, said in (
        (HEADER.replace("sm_80", "sm_52") + kernel, "--cuda-path"),
        (HEADER.replace("8.0", "19.0") + kernel, "--cuda-path"),
        (HEADER + calls, ""),
    ):
        done = build.ptxtool("inspect", build.write("k", text))
        assert "kernels, whose figures are unknown\n  k\n" in done.stdout
        assert said in done.stderr
    done = build.ptxtool("inspect", build.write("k", HEADER + ".entry k() {\nfoo; }"), status=1)
    assert "line 5: Not a name of any known instruction" in done.stderr


@pytest.mark.parametrize(("build_type", "level"), [("Debug", "full"), ("MinSizeRel", "none")])
def test_debug_levels(build, build_type, level):
    policy = f"--build-type={build_type}"
    name = build.compile("add.cu", ADD, policy)
    assert build.inspect(name)["debug"] == ("full" if level == "full" else "lines")
    report = build.inspect(build.link("add.fatbin", name, policy))
    assert [report["debug"], *(image["debug"] for image in report["images"])] == [level] * 3


def test_objects_and_archives(build):
    both = build.compile("add.cu", ADD, "--arch=80,90a")
    anywhere = build.compile("k.c", f"{KERNEL} void k(void) {{}}", "--", "-g0")
    report = build.inspect(both)
    assert (report["format"], report["architectures"]) == ("container", ["sm_80", "sm_90a"])
    assert list(figures(report["kernels"]).values()) == [[None] * len(FIGURES)] * 2
    report = build.inspect(anywhere)
    assert (report["format"], report["architectures"], report["debug"]) == ("bitcode", [], "none")
    for flags in "rcs", "rcsT":
        report = build.inspect(build.archive(f"{flags}.a", both, anywhere, flags=flags))
        assert [(k["member"], k["architecture"], k["name"]) for k in report["kernels"]] == [
            (both, "sm_80", "add"),
            (both, "sm_90a", "add"),
            (anywhere, None, "k"),
        ]


def test_a_program(build):
    assert build.inspect(build.program("main.c", "int main() {}"))["format"] == "program"


@pytest.mark.parametrize("form", ["fatbin", "cubin", "ptx"])
def test_an_image_in_a_host_program(built, build, form):
    image = built.folder / f"kernels.{form}"
    embed = rf'__asm__(".data\n.incbin \"{image}\"\n.byte 0\n.text");'
    build.write("app.c", f"{embed}\nvolatile unsigned magic = 0xBA55ED50;\nint main() {{}}")
    run("cc", "app.c", "-o", "app", cwd=build.folder)
    report = build.inspect("app")
    assert report["format"] == "host"
    assert figures(report["kernels"]) == figures(built.inspect(image)["kernels"])


def test_what_other_compilers_make(build):
    build.write("add.cu", ADD)
    build.write("curand_mtgp32_kernel.h", "")  # clang includes it, and the wheels lack it
    clang = [system_tool("clang-22", "clang-22"), f"--cuda-path={CUDA}", "-I.", "-nogpulib"]
    offload = ["--offload-new-driver", "-fgpu-rdc", "-foffload-lto", "--offload-arch=sm_86"]
    run(*clang, *offload, "-c", "add.cu", "-o", "fat.o", cwd=build.folder)
    assert build.kernels("fat.o")["add"]["architecture"] == "sm_86"
    run(CUDA / "bin" / "nvcc", "-arch=sm_90", "-c", "add.cu", "-o", "nvcc.o", cwd=build.folder)
    report = build.inspect(build.archive("libadd.a", "nvcc.o"))
    assert [(k["member"], k["form"], k["stack"]) for k in report["kernels"]] == [
        ("nvcc.o", "cubin", 0)
    ]
    assert build.ptxtool("inspect", "/bin/sh").stdout.endswith("no device code\n")


def test_what_changed(build):
    old = build.compile("old.cu", ADD + "__global__ void gone(int) {}")
    new = build.compile("new.cu", TILE + "__global__ void fresh() {}")
    build.link("old.cubin", old)
    build.link("new.cubin", new, "--build-type=MinSizeRel")
    changes = build.inspect("old.cubin", "new.cubin")["changes"]
    assert {(c["demangled"], c["what"], c["before"], c["after"]) for c in changes} >= {
        (None, "debug", "lines", "none"),
        ("add", "shared", 0, 256),
        ("gone(int)", "present", True, False),
        ("fresh()", "present", False, True),
    }
    text = build.ptxtool("inspect", "old.cubin", "new.cubin").stdout
    assert "  shared: 0 -> 256 (+256)\n" in text
    assert "gone(int) on sm_75\n  removed\n" in text
    assert build.ptxtool("inspect", "old.cubin", "old.cubin").stdout.endswith("figures changed\n")


def test_what_is_no_build(build):
    for name, said in (
        (build.write("a.cu", ADD), "is not an object"),
        (build.write("a.cubin", ""), "is empty"),
        ("absent.o", "cannot read absent.o"),
        (".", "cannot read ."),
    ):
        assert said in build.ptxtool("inspect", name, status=1).stderr


@pytest.mark.parametrize("form", ["fatbin", "host"])
def test_damage_gives_a_report_or_one_error(built, build, capfd, monkeypatch, form):
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)
    source = build.link("k.fatbin", built.folder / "kernels.cu.o", "--arch=80-real")
    if form == "host":
        run("ld", "-r", "-b", "binary", source.name, "-o", "k.o", cwd=build.folder)
    data = (build.folder / ("k.o" if form == "host" else source)).read_bytes()
    rng, path = random.Random(8), build.folder / "damaged"
    for round_ in range(120):
        damaged = bytearray(data[: rng.randrange(64, len(data))] if round_ % 2 else data)
        for _ in range(0 if round_ % 2 else 6):
            damaged[rng.randrange(-4000, 400)] = rng.randrange(256)
        path.write_bytes(damaged)
        status, errors = cli.main(["inspect", str(path)]), capfd.readouterr().err
        assert status in ((1,) if round_ % 2 else (0, 1)), errors
        assert errors.count(f"ptxtool: error: {path}") == status
