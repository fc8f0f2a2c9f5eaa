"""The link keywords, and CMake's own ways to steer a link."""

import re

from support import KERNEL, system_tool

TILE = """
extern "C" __global__ void tiled(float *out) {
  __shared__ float tile[256];
  tile[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[255 - threadIdx.x];
}
"""


def test_budgets_hold_in_optimised_builds(tree):
    tree.write("k.cu", TILE)
    tree.lists("pyptx_add_module(k k.cu MAX_SHARED ${SHARED} MAX_STACK 0 MAX_SPILLS 0)")
    tree.configure("-DSHARED=1024")
    tree.build()

    tree.configure("-DSHARED=1000")
    assert re.search(r"error: .*tiled.*1,?024", tree.build(status=1))

    tree.configure("-DCMAKE_BUILD_TYPE=Debug")
    tree.build()


def test_exports_remarks_and_whole_archives(tree):
    tree.write("extra.c", f"{KERNEL} void unreferenced(int *out) {{ *out = 1; }}")
    tree.write("helper.c", "int helper(int x) { return x * 3; }\nint kept(void) { return 1; }")
    tree.write("k.c", f"int helper(int);\n{KERNEL} void k(int *out) {{ *out = helper(*out); }}")
    tree.lists("""
        pyptx_add_library(extra extra.c)
        pyptx_add_module(k k.c helper.c FORMAT ptx REMARKS EXPORTS kept helper)
        target_link_libraries(k PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,extra>)
        target_link_options(k PRIVATE LINKER:--save-temps,temps)
        set_target_properties(k PROPERTIES SUFFIX .txt LINK_FLAGS --gc-sections)
    """)
    tree.configure("-DCMAKE_LINKER_TYPE=LLD")
    assert re.search(r"k\.c:2:\d+.*helper.*inlined", tree.build())
    ptx = tree.output("k.txt").read_text()
    assert ".entry unreferenced" in ptx
    assert re.search(r"\.visible \.func .* kept", ptx)
    assert list((tree.binary / "temps").iterdir())


def test_library_found_by_name_is_a_dependency(tree):
    tree.write("value.c", "int value(void) { return 1234567; }")
    tree.write("k.c", f"int value(void);\n{KERNEL} void k(int *out) {{ *out = value(); }}")
    tree.lists("""
        pyptx_add_library(library value.c)
        set_target_properties(library PROPERTIES OUTPUT_NAME value)
        pyptx_add_module(k k.c FORMAT ptx)
        target_link_directories(k PRIVATE ${CMAKE_BINARY_DIR})
        target_link_libraries(k PRIVATE value m)
    """)
    tree.configure()
    for number in "1234567", "7654321":
        tree.write("value.c", f"int value(void) {{ return {number}; }}")
        tree.build("--target", "library")
        tree.build()
        assert number in tree.output("k.ptx").read_text()


def test_removed_source_leaves_the_archive(tree):
    tree.write("kept.c", "int kept;")
    tree.write("removed.c", "int removed;")
    for sources in "kept.c removed.c", "kept.c":
        tree.lists(f"pyptx_add_library(l {sources})")
        tree.configure()
        tree.build()
    assert b"removed.c" not in tree.output("libl.a").read_bytes()


def test_install_strips_the_host_program_and_not_the_cubin(tree):
    tree.write("k.c", f"{KERNEL} void k(int *out) {{ *out = 1; }}")
    tree.write("main.c", "int main(void) { return 0; }")
    tree.lists(
        "pyptx_add_module(k k.c FORMAT cubin)\nadd_executable(app main.c)\ninstall(TARGETS k app)",
        "C",
    )
    tree.configure(f"-DCMAKE_STRIP={system_tool('llvm-strip-22', 'llvm-22')}")
    tree.build()
    installed = tree.binary / "prefix" / "bin"
    tree.install(installed.parent, "--strip")
    assert (installed / "k.cubin").read_bytes() == tree.output("k.cubin").read_bytes()
    assert (installed / "app").stat().st_size < tree.output("app").stat().st_size
