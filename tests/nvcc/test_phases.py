"""Each phase and option of nvcc's command line writes what nvcc writes, or is refused."""

import re

import pytest
from cmake_support import ODD_NAME
from nvcc_support import NVIDIAS, OURS, RUNNABLE
from support import SCRIPTS, run

KERNEL = """#include "factor.h"
#ifdef __CUDA_ARCH__
#include "device.h"
#else
#include "host.h"
#endif
__global__ void scale(float *x) { *x = *x / x[1] * FACTOR; }
"""


@pytest.fixture(autouse=True)
def kernel(folder):
    folder.write("k.cu", KERNEL)
    for name, text in {"factor": "#define FACTOR 3", "device": "", "host": "int on_host;"}.items():
        folder.write(f"{name}.h", text)


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-arch=compute_80",
        "-arch sm_90a",
        "-arch=compute_80 -code=sm_86,compute_80",
        "-gencode arch=compute_75,code=sm_75 --generate-code=arch=compute_90,code=[compute_90,sm_90]",
    ],
)
def test_an_object_holds_the_codes_that_nvccs_does(folder, flags):
    folder.quietly("-c", "k.cu", *flags.split())
    folder.nvidias("-c", "k.cu", "-o", "theirs.o", *flags.split())
    assert folder.codes("k.o") == folder.codes("theirs.o") != []


def test_device_code_alone(folder):
    folder.quietly("-ptx", "-arch=sm_80", "-use_fast_math", "k.cu")
    ptx = (folder.folder / "k.ptx").read_text()
    assert ".target sm_80" in ptx and "div.approx.ftz.f32" in ptx and "\0" not in ptx
    folder.quietly("-cubin", "-arch=sm_80", "k.cu")
    assert "_Z5scalePf" in folder.dump("k.cubin", "-res-usage")
    folder.quietly("-fatbin", "-arch=sm_80", "k.cu")
    assert folder.codes("k.fatbin") == ["sm_80.cubin", "sm_80.ptx"]


def test_preprocessing(folder):
    assert "x[1] * 3" in folder.nvcc("-E", "k.cu")
    rule = folder.nvcc("-MM", "k.cu").split()
    assert rule[0] == "k.o:" and sorted(rule[1:]) == ["device.h", "factor.h", "host.h", "k.cu"]
    assert "cuda_runtime.h" in folder.nvcc("-M", "k.cu")
    for _ in range(2):  # without and with precompiled headers
        folder.quietly("-c", "k.cu", "-MMD", "-MT", "target", "-MF", "rule.d", "-o", "other.o")
        assert sorted((folder.folder / "rule.d").read_text().split()) == sorted(
            ["target:", *rule[1:]]
        )


def test_keep(folder):
    folder.quietly("-c", "k.cu", "-arch=sm_80", "--keep", "--keep-dir", "kept")
    kept = {each.name for each in (folder.folder / "kept").iterdir()}
    assert {"k.ptx", "k.sm_80.cubin", "k.fatbin"} <= kept


def test_options_from_files_and_variables_under_odd_paths(folder):
    folder.write(f"{ODD_NAME}/more, still/word.h", "#define WORD __FILE__")
    source = folder.write(
        f"{ODD_NAME}/Main.CU",
        '\ufeff#include <cstdio>\r\n#include "word.h"\r\n__global__ void k() { printf("%s %d", TEXT, LAST); }\r\n'
        "int main() { k<<<1, 1>>>(); return cudaDeviceSynchronize(); }\r\n",
    )
    folder.write("flags.rsp", f'\ufeff-I"{ODD_NAME}/more, still"\r\n"-DTEXT=\\"a b\\""\r\n')
    appended = {"NVCC_APPEND_FLAGS": f"-DLAST=2 {RUNNABLE}"}
    folder.quietly("--options-file", "flags.rsp", source, "-o", f"{ODD_NAME}/a", env=appended)
    assert folder.output_of(f"{ODD_NAME}/a") == "a b 2"


@pytest.mark.parametrize(
    ("flags", "is_debug"),
    [("-O3", False), ("-g", False), ("-G", True), ("-G -dopt=on", False)],
)
def test_only_G_makes_device_code_for_a_debugger(folder, flags, is_debug):
    folder.quietly("-cubin", "k.cu", *flags.split())
    sections = run("readelf", "-SW", folder.folder / "k.cubin").stdout
    assert ".debug_line" in sections and (".debug_info" in sections) == is_debug


def test_the_hosts_flags_reach_its_side(folder):
    folder.write(
        "host.cu",
        "#if !defined(__AVX2__) || defined(__EXCEPTIONS) || !defined(FROM_HOST)\n#error\n#endif\n"
        "#include <immintrin.h>\n__m256i twice(__m256i x) { return _mm256_add_epi32(x, x); }",
    )
    folder.quietly(
        "-c", "host.cu", "-O2", "-Xcompiler", "-march=haswell,-fno-exceptions,-DFROM_HOST"
    )
    assert "vpaddd" in run("objdump", "-d", folder.folder / "host.o").stdout


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--use-fast-math", "--use_fast_math"),
        ("-Wall", "-Xcompiler"),
        ("-arch=sm_52", "cuda12"),
        ("-gencode arch=sm_80", "arch=compute_80,code=sm_80"),
        ("-arch=compute_90 -code=sm_80", "cannot be made from"),
        ("-ptx -gencode arch=compute_75,code=sm_75 -gencode arch=compute_80,code=sm_80", "one"),
        ("-Xnvlink --nonsense", "--nonsense"),
        ("-ccbin nowhere", "nowhere"),
        ("missing.cu", "missing.cu"),
        ("-c -o k.cu", "also the source"),
        ("--options-file missing.rsp", "missing.rsp"),
    ],
)
def test_what_cannot_be_honoured_is_refused(folder, flags, cause):
    before = set(folder.folder.iterdir())
    assert cause in folder.nvcc("k.cu", *flags.split(), status=None)
    assert set(folder.folder.iterdir()) == before and (folder.folder / "k.cu").read_text() == KERNEL


def test_version(folder):
    said = folder.nvcc("--version")
    assert "PyPTX" in said.splitlines()[0]
    assert re.search(r"Cuda compilation tools, release .*", run(NVIDIAS, "-V").stdout)[0] in said


def test_a_project_can_ask_for_the_host_compilers_version():
    asked = run(OURS, ".c", "-Xcompiler", "-dumpfullversion -dumpversion", status=None)
    assert asked.stdout == run("g++", "-dumpfullversion").stdout


def test_cuda_12_builds_for_older_gpus(folder):
    folder.write("main.cu", '#include "k.cu"\nint main() { scale<<<1, 1>>>(0); }')
    done = run(SCRIPTS / "ptxtool-nvcc12", "-arch=sm_60", "main.cu", cwd=folder.folder)
    assert done.stderr == "" and folder.codes("a.out") == ["sm_60.cubin", "sm_60.ptx"]
