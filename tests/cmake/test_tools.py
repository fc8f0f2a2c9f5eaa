"""Editors and compiler caches see device code as ordinary clang commands."""

import shutil

import pytest
from cmake_support import Tree, toolchain
from support import run, system_tool

SOURCES = {
    "a.c": "#include <gpuintrin.h>\n#include <math.h>\n"
    "float a(void) { return sinf(__gpu_thread_id_x() + FROM_CMAKE); }",
    "b.cpp": "#include <array>\nint b() { return std::array<int, FROM_CMAKE>{}.size(); }",
    "c.cu": "__global__ void c(int *out) { atomicAdd(out, threadIdx.x + FROM_CMAKE); }",
}


def library(folder, clang, architectures, **env):
    tree = Tree(folder, env={"PTXTOOL_CLANG": clang, **env})
    for name, text in SOURCES.items():
        tree.write(name, text)
    tree.lists(f"""
        pyptx_add_library(l {" ".join(SOURCES)} ARCHITECTURES {architectures})
        target_compile_definitions(l PRIVATE FROM_CMAKE=2)
    """)
    return tree


def cache_hits(tree):
    lines = run("ccache", "--print-stats", env=tree.env).stdout.splitlines()
    counts = dict(line.split("\t") for line in lines)
    return int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"])


@pytest.mark.parametrize(("clang", "generator"), [("builtin", "Ninja"), ("", "Unix Makefiles")])
def test_clang_check_reads_the_compile_commands(tmp_path, clang, generator):
    clang_check = system_tool("clang-check-22", "clang-tools-22")
    tree = library(tmp_path, clang, "80 90")
    tree.generator = generator
    for _ in "first", "again":  # CMake writes the file anew each time
        tree.configure()
        tree.build()
    sources = [tree.source / name for name in SOURCES]
    assert run(clang_check, "-p", tree.binary, *sources).stderr.count("error") == 0

    tree.write("c.cu", "__global__ void c(int *out) { *out = threadIdx.w; }")
    done = run(clang_check, "-p", tree.binary, tree.source / "c.cu", status=1)
    assert "no member named 'w'" in done.stderr


@pytest.mark.parametrize(("clang", "architectures"), [("", "80"), ("builtin", "80 90")])
def test_ccache_hits_in_a_new_build_folder(tmp_path, clang, architectures):
    system_tool("ccache", "ccache")
    tree = library(tmp_path, clang, architectures, CCACHE_DIR=tmp_path / "ccache")
    archives = []
    for expected_hits in 0, len(SOURCES) * len(architectures.split()):
        tree.configure("-DCMAKE_C_COMPILER_LAUNCHER=ccache")
        tree.build()
        assert cache_hits(tree) == expected_hits
        archives.append(tree.output("libl.a").read_bytes())
        shutil.rmtree(tree.binary)
    assert archives[0] == archives[1]


def test_ccache_hits_when_cross_compiling_for_several_gpus(tmp_path):
    system_tool("ccache", "ccache")
    tree = Tree(tmp_path, env={"CCACHE_DIR": tmp_path / "ccache"})
    tree.write("a.c", "int a(void) { return __CUDA_ARCH__; }")
    tree.write(
        "CMakeLists.txt", "cmake_minimum_required(VERSION 3.25)\nproject(a C)\nadd_library(a a.c)"
    )
    tree.configure(
        *toolchain(), "-DCMAKE_C_COMPILER_LAUNCHER=ccache", "-DPyPTX_ARCHITECTURES=80;90"
    )
    tree.build()
    tree.build("--clean-first")
    assert cache_hits(tree) == 2
