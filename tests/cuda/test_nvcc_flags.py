"""nvcc's flags, given to clang."""

import re
from array import array
from collections import Counter

import pytest
from support import CUDA, run

from ptxtool.run import launch

MATH = """extern "C" __global__ void k(float *p, double *d) {
  p[0] = sinf(p[0]) + expf(p[1]) / sqrtf(p[2]) + powf(p[3], p[4]) + tanhf(p[5]) + logf(p[6]) * p[7];
  d[0] = d[0] / d[1]; }"""
ARITHMETIC = 'extern "C" __global__ void k(float *p) { p[0] = p[0] * p[1] + p[2]; p[3] /= p[4]; p[5] = sqrtf(p[5]); }'


def ptx(project, source, *flags, compiler="clang"):
    built = project.compile("k.cu", source, "--arch", "80", "--compiler", compiler, *flags)
    return project.link("k.ptx", built).read_text()


def nvccs_ptx(project, *flags):
    return run(
        CUDA / "bin/nvcc", "-ptx", "-arch=sm_80", *flags, "k.cu", "-o", "-", cwd=project.folder
    ).stdout


def float_instructions(text):
    found = re.findall(r"^\s+((?!ld|st|mov)[a-z][\w.]+\.f(?:32|64))\s", text, re.M)
    return Counter(re.sub(r"^(add|mul)\.rn", r"\1", each) for each in found)


@pytest.mark.parametrize(
    "flags",
    [
        "--ftz=true",
        "--prec-div false",
        "-prec-sqrt=false",
        "--fmad=false",
        "-use_fast_math",
        "--use_fast_math --prec-div=true --ftz=false",
    ],
)
def test_arithmetic_is_nvccs(project, flags):
    ours = ptx(project, ARITHMETIC, *flags.split())
    assert float_instructions(ours) == float_instructions(nvccs_ptx(project, *flags.split()))


def test_fast_math_is_as_short_as_nvccs_and_near_the_exact_value(project):
    results = []
    for flags in ([], ["--use_fast_math"]):
        ours = ptx(project, MATH, *flags)
        values = array("f", [0.5, 1, 4, 2, 3, 0.25, 10, 2])
        launch(ours.encode(), "k", values, array("d", [1, 3]), device="cpu")
        results.append(values[0])
    assert results[1] == pytest.approx(results[0], rel=1e-4)
    assert (
        float_instructions(ours).total() <= float_instructions(nvccs_ptx(project, *flags)).total()
    )
    assert "div.rn.f64" in ours and "bra" not in ours


def test_the_common_flags_are_taken(project):
    flags = "--expt-relaxed-constexpr --extended-lambda -lineinfo -diag-suppress 177,550 -std c++17"
    host = "-Xcompiler", "-fPIC,-fopenmp,-march=native,-DFOR_BOTH=3", "-Xcompiler=-Wall"
    source = """template <class F> __global__ void k(int *p, F f) { *p = f(FOR_BOTH); }
      void host() { k<<<1, 1>>>(nullptr, [] __device__(int n) { return n + 1; }); }"""
    assert ".entry" in ptx(project, source, "--", *flags.split(), *host)


@pytest.mark.parametrize("compiler", ["clang", "nvcc"])
def test_flags_for_ptxas_reach_it(project, compiler):
    source = """extern "C" __global__ void k(float *p) {
      float x[48];
      _Pragma("unroll") for (int i = 0; i < 48; i++) x[i] = p[i * threadIdx.x];
      __syncthreads();
      _Pragma("unroll") for (int i = 0; i < 48; i++) p[i + threadIdx.x] = x[i] * x[47 - i]; }"""
    registers = []
    for flags in ([], ["-maxrregcount=32"]):
        built = project.compile("k.cu", source, "--compiler", compiler, "-Xptxas", "-v", *flags)
        said = project.ptxtool("link", built, "-o", "k.cubin").stderr
        registers.append(int(re.search(r"Used (\d+) registers", said)[1]))
    assert registers[0] > 32 >= registers[1]


@pytest.mark.parametrize(
    ("flags", "way_out"),
    [
        ("-gencode arch=compute_80,code=sm_80", "--arch"),
        ("-arch=sm_80", "--arch"),
        ("-G", "--build-type Debug"),
        ("--keep", "--save-temps"),
        ("-Xptxas --output-file=x", "these pass"),
        ("--ftz=maybe", "true or false"),
        ("--no-such-flag-anywhere", "unknown argument"),
    ],
)
def test_any_other_names_our_way(project, flags, way_out):
    project.write("k.cu", "")
    done = project.ptxtool("compile", "k.cu", "-o", "k.o", "--", *flags.split(), status=None)
    assert done.returncode and way_out in done.stderr
    assert not (project.folder / "k.o").exists()
