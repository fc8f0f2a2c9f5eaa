"""The commands that the manual shows work, and its links lead somewhere.

The guides that build CMake projects are followed in tests/cmake/test_examples.py.
"""

import re
import shutil

import pytest
from support import ROOT, run, system_tool

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def follow(page, folder):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return run("sh", "-ec", "".join(re.findall(r"```sh\n(.*?)```", text, re.S)), cwd=folder).stdout


def test_command_line(project):
    shutil.copytree(ROOT / "examples", project.folder / "examples")
    assert {"saxpy", "sm_80", "sm_90"} <= set(
        re.findall(r"\w+", follow("command-line.md", project.folder))
    )


def test_ptxtool_nvcc(project):
    shutil.copytree(ROOT / "examples", project.folder / "examples")
    assert "20 landed" in follow("ptxtool-nvcc.md", project.folder)


def test_cuda(project):
    project.write("kernels.cu", "__global__ void plain() {}")
    project.write(
        "odd.cu", '__global__ void odd(int *p) { asm("mov.u32 %0, %laneid;" : "=r"(*p)); }'
    )
    follow("cuda.md", project.folder)
    assert {"plain", "odd"} <= set(
        re.findall(r"\w+", project.ptxtool("inspect", "kernels.fatbin").stdout)
    )


def test_running(project):
    project.write("hello.c", "#include <stdio.h>\nint main(int n, char **v) { puts(v[n - 1]); }")
    assert follow("running.md", project.folder) == "second\n" * 32


def test_offload_from_any_build(project):
    system_tool("clang++-22", "clang-22 and clang-tools-22")
    system_tool("clang-linker-wrapper-19", "clang-19, clang-tools-19 and libomp-19-dev")
    project.write(
        "kernels.cu", "__global__ void k(int *p) { *p = 1; } void go() { k<<<1, 1>>>(0); }"
    )
    project.write("host.cpp", "void go(); int main() { go(); }")
    project.write(
        "main.c", "int main() { int x = 1;\n#pragma omp target map(x)\nx = 0; return x; }"
    )
    run("clang++-22", "-c", "host.cpp", "-o", "main.o", cwd=project.folder)
    project.archive("libmore.a", "main.o")
    follow("offload.md", project.folder)
    assert "__omp_offloading" in project.ptxtool("inspect", "app").stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
