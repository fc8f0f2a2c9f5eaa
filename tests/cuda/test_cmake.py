"""CUDA sources in a CMake project."""

from array import array

import pytest
from cmake_support import ODD_NAME, Tree, oldest_cmake
from reading import cuobjdump

from ptxtool.run import Module

ODD = """#include "offset.h"
__global__ void NAME(int *out) { asm("mov.u32 %0, %laneid;" : "=r"(*out)); *out += OFFSET; }"""


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_nvccs_flags_and_nvcc_itself(tmp_path, generator):
    tree = Tree(tmp_path / "é x", generator=generator, cmake=oldest_cmake())
    tree.write("fast.cu", "__global__ void fast(float *p) { *p = sinf(*p); }")
    tree.write("odd.cu", ODD), tree.write("whole.cu", ODD)
    tree.write("include/offset.h", "#define OFFSET 5")
    tree.lists("""
        include_directories(include)
        pyptx_add_library(whole whole.cu)
        set_target_properties(whole PROPERTIES PYPTX_CUDA_COMPILER nvcc)
        target_compile_definitions(whole PRIVATE NAME=whole)
        pyptx_add_module(m fast.cu odd.cu ARCHITECTURES 80 90)
        target_link_libraries(m PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,whole>")
        set_source_files_properties(odd.cu PROPERTIES PYPTX_CUDA_COMPILER nvcc)
        target_compile_definitions(m PRIVATE NAME=odd)
        target_compile_options(m PRIVATE --use_fast_math -Xptxas -O3 -maxrregcount=64 -Wall
          -Xcompiler=-fPIC --expt-relaxed-constexpr "SHELL:-diag-suppress 177")
    """)
    tree.configure("-DCMAKE_BUILD_TYPE=Release")
    for offset in (5, 6):
        tree.build()
        with Module(tree.output("m.fatbin"), device="cpu") as module:
            for kernel in ("odd", "whole"):
                module.launch(kernel, out := array("i", [0]))
                assert out[0] == offset
        tree.write("include/offset.h", "#define OFFSET 6")
    assert "--use_fast_math" not in tree.compile_command("fast.cu", "m")
    assert "sin.approx.ftz.f32" in cuobjdump("-ptx", tree.output("m.fatbin"))


def test_flags_for_the_hosts_linker_do_no_harm(tmp_path):
    tree = Tree(tmp_path / ODD_NAME)
    tree.write("k.cu", "__global__ void k() {}")
    tree.lists(
        """
        set(THREADS_PREFER_PTHREAD_FLAG ON)
        find_package(Threads REQUIRED)
        add_library(common INTERFACE)
        target_link_libraries(common INTERFACE Threads::Threads m ${CMAKE_DL_LIBS})
        target_link_options(common INTERFACE -pthread -fsanitize=address "LINKER:-rpath,mpi/lib"
          "LINKER:--enable-new-dtags" "LINKER:-z,relro" "$<HOST_LINK:-Wl,--wrap=malloc>")
        pyptx_add_module(m k.cu)
        target_link_libraries(m PRIVATE common)
        """,
        "C",
    )
    tree.configure()
    tree.build()
    assert ".entry _Z1kv" in cuobjdump("-ptx", tree.output("m.fatbin"))


@pytest.mark.parametrize(("processor", "sign"), [("aarch64", ">"), ("x86_64", "<")])
def test_characters_have_the_sign_of_the_hosts(tmp_path, processor, sign):
    tree = Tree(tmp_path)
    for name in ("a.c", "b.cpp", "c.cu"):
        check = f"(char)-1 {sign} 0 && (wchar_t)-1 {sign} 0"
        tree.write(name, f'#include <wchar.h>\n_Static_assert({check}, "");')
    tree.lists("pyptx_add_library(l a.c b.cpp c.cu)")
    tree.configure("-DCMAKE_SYSTEM_NAME=Linux", f"-DCMAKE_SYSTEM_PROCESSOR={processor}")
    assert "libl.a" in tree.build()


def test_a_shared_type_is_checked(tmp_path):
    tree = Tree(tmp_path)
    tree.write("k.c", "__attribute__((nvptx_kernel)) void k(long double *p) { *p = 1; }")
    tree.lists("pyptx_add_module(m k.c)")
    tree.configure()
    assert "shares long double with the host" in tree.build(status=1)


def test_the_first_build_with_an_empty_cache_leaves_nothing_to_do(tmp_path):
    tree = Tree(tmp_path, env={"PTXTOOL_CACHE_DIR": tmp_path / "cache"})
    tree.write("k.cu", "__global__ void k() {}")
    tree.lists("pyptx_add_module(m k.cu)")
    tree.configure()
    assert "Building" in tree.build()
    assert "Building" not in tree.build()
