"""What clang cannot do goes through nvcc with a note. A real mistake is reported once."""

import pytest
from nvcc_support import RUNNABLE

PROGRAM = """#include <cstdio>
%s
__global__ void k(int *p) { %s }
int main() { int *p; cudaMallocManaged(&p, 4); *p = 0; k<<<1, 1>>>(p); cudaDeviceSynchronize(); %s; printf("%%d", *p); }
"""
ONLY_FOR_NVCC = {
    "assembly": ("", 'asm("mov.u32 %0, %ntid.x;" : "=r"(*p));', "", [], "invalid % escape"),
    "another path": (
        "#ifdef __clang__\n#include <not/here.h>\n#endif",
        "*p = 1;",
        "",
        [],
        "not/here.h",
    ),
    "OpenMP": (
        "",
        "",
        '_Pragma("omp parallel num_threads(2)") _Pragma("omp master") ++*p',
        ["-Xcompiler=-fopenmp"],
        "OpenMP",
    ),
    "flag": ("", "*p = 1;", "", ["--restrict"], "--restrict"),
}


@pytest.mark.parametrize("case", ONLY_FOR_NVCC)
def test_nvcc_takes_over(folder, case):
    *parts, flags, reason = ONLY_FOR_NVCC[case]
    folder.write("k.cu", PROGRAM % tuple(parts))
    (line,) = folder.nvcc("k.cu", RUNNABLE, *flags).splitlines()
    assert "k.cu went through nvcc" in line and reason in line
    assert folder.output_of() == "1"
    assert reason in folder.nvcc("-c", "k.cu", "--front-end=clang", *flags, status=None)
    assert not (folder.folder / "k.o").exists()


def test_a_macro_may_spell_a_pragma_with_no_need_of_nvcc(folder):
    loop = "\n  UNROLL\n  for (int i = 0; i < 3; i++) *p += i;\n"
    folder.write("k.cu", PROGRAM % ("#define UNROLL #pragma unroll", loop, loop))
    folder.quietly("k.cu", RUNNABLE, "-O1", "-MMD")
    assert folder.output_of() == "6" and "k.cu" in (folder.folder / "a.d").read_text()


def test_a_mistake_is_reported_once(folder):
    folder.write("k.cu", PROGRAM % ("", "*p = misspelt;", ""))
    gpus = [f"-gencode=arch=compute_{each},code=sm_{each}" for each in (75, 80)]
    said = folder.nvcc("-c", "k.cu", *gpus, status=1)
    assert len([each for each in said.splitlines() if "error" in each and "misspelt" in each]) == 1
    assert "went through" not in said


def test_a_warning_is_printed_once(folder):
    folder.write("k.cu", PROGRAM % ('#warning "mind"', "", ""))
    assert folder.nvcc("-c", "k.cu").count("warning:") == 1
    folder.nvcc("-c", "k.cu", "-Werror", "all-warnings", status=1)
