"""pyptx_enable_offload_lto, and the examples that use it."""

from array import array

import pytest
from cmake_support import EXAMPLES, ODD_NAME, Tree, oldest_cmake
from offload_support import Program, clang, load_openmp
from reading import section_names
from support import run, system_tool


def builds(tree, *settings):
    """Configures and builds in turn; yields whether the image is to have debug information."""
    for build_type, mixed in (("Release", "OFF"), ("Release", "ON"), ("Debug", "OFF")):
        tree.configure(*settings, f"-DCMAKE_BUILD_TYPE={build_type}", f"-DDEBUG_LIBRARY={mixed}")
        assert "warning" not in tree.build()
        yield build_type == "Debug"


def test_the_cuda_example(tmp_path):
    tree = Tree(tmp_path, EXAMPLES / "offload-cuda")
    for debug in builds(tree, f"-DCMAKE_CXX_COMPILER={clang(22, 'clang++')}"):
        program = Program(tree.output("amplify"))
        assert program.registered() == {"apply_gain", "gain", "add_squares", "total"}
        assert (".debug_info" in section_names(program.cubins()["sm_80"])) == debug
        samples = array("f", [0.125, -0.25, 0.5, -1])
        with program.on_the_cpu() as module:
            module.write("gain", array("f", [4]))
            for kernel in ("apply_gain", "add_squares"):
                module.launch(kernel, samples, len(samples), block=32)
            assert list(samples) == [0.5, -1, 1, -1]
            assert array("f", module.read("total"))[0] == 3.25
        assert tree.ctest() == {"amplify": "Not Run (Disabled)" if debug else "Passed"}
    tree.configure("-DCMAKE_BUILD_TYPE=Release")
    tree.write("amplify.cu", (tree.source / "amplify.cu").read_text().replace("* gain", "+ gain"))
    tree.build()
    assert tree.ctest(status=8) == {"amplify": "Failed"}


def test_the_openmp_example(tmp_path):
    tree = Tree(tmp_path / ODD_NAME, EXAMPLES / "offload-openmp", cmake=oldest_cmake())
    for debug in builds(tree, f"-DCMAKE_C_COMPILER={clang(19)}"):
        program = Program(tree.output("tabulate"))
        assert run(program.path, env={"OMP_TARGET_OFFLOAD": "disabled"}).stdout == "sum: 333300\n"
        adding, filling, variable = sorted(program.registered(), key=lambda n: (n[0], "tab" in n))
        assert (".debug_info" in section_names(program.cubins()["sm_80"])) == debug
        values, total = array("f", [0] * 100), array("f", [0])
        with load_openmp(program) as module:
            module.write(variable, array("f", [0, 1, 1]))
            module.launch(filling, None, len(values), values, grid=2, block=32)
            module.launch(adding, None, len(values), total, values, block=64)
        assert list(values) == [i + i * i for i in range(100)]
        assert total[0] == 333300
        assert tree.ctest() == {"tabulate": "Passed"}
    # Wrong on the device alone, so that the host's fallback would pass.
    right = (tree.source / "stats/polynomial.c").read_text()
    wrong = right.replace("{ return ", "{\n#ifdef __NVPTX__\nx++;\n#endif\nreturn ")
    tree.write("stats/polynomial.c", wrong)
    tree.build()
    run(tree.output("tabulate"), env={"OMP_TARGET_OFFLOAD": "disabled"})
    assert tree.ctest(status=8) == {"tabulate": "Failed"}


def test_a_library_hands_its_device_link_and_policy_to_what_links_it(tmp_path):
    tree = Tree(tmp_path, generator="Ninja Multi-Config")
    tree.write("lib/k.cu", 'extern "C" __global__ void k() {}\nvoid call() { k<<<1, 1>>>(); }')
    tree.write("main.cpp", "void call(); int main() { call(); }")
    policy = tree.write("my policy.yaml", "Release:\n  debug_info: none\n")
    tree.write("lib/CMakeLists.txt", "add_library(k STATIC)\npyptx_enable_offload_lto(k)")
    tree.lists(
        """
        add_subdirectory(lib)
        target_sources(k PRIVATE lib/k.cu)
        add_library(between INTERFACE)
        target_link_libraries(between INTERFACE k)
        add_executable(app main.cpp)
        target_link_libraries(app between)
        """,
        "CXX",
    )
    settings = f"-DPyPTX_POLICY_FILE={policy}", "-DPyPTX_ARCHITECTURES=90"
    tree.configure(f"-DCMAKE_CXX_COMPILER={clang(22, 'clang++')}", *settings)
    tree.build()
    program = Program(tree.output("app"))
    assert program.registered() == {"k"}
    assert ".debug_line" not in section_names(program.cubins()["sm_90"])


@pytest.mark.parametrize(
    ("compiler", "source", "expected"),
    [
        (None, "a.cpp", ["is not clang", "apt install clang-22 clang-tools-22"]),
        (22, "a.cpp", ["has no OpenMP device runtime", "libomp-19-dev"]),
    ],
)
def test_a_compiler_that_cannot_do_it_stops_the_configure(tmp_path, compiler, source, expected):
    tree = Tree(tmp_path)
    tree.write(source, "int main() {\n#pragma omp target\n;\n}")
    tree.lists(f"add_executable(app {source})\npyptx_enable_offload_lto(app)", "CXX")
    chosen = clang(compiler, "clang++") if compiler else system_tool("g++", "g++")
    said = tree.configure(f"-DCMAKE_CXX_COMPILER={chosen}", status=1)
    assert all(text in said for text in expected)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("typo", "there is no such target"),
        ("headers", "needs a program or library that this project builds"),
        ("headers OPENPM", "unknown argument 'OPENPM'"),
    ],
)
def test_mistaken_calls(tmp_path, arguments, expected):
    tree = Tree(tmp_path)
    tree.lists(f"add_library(headers INTERFACE)\npyptx_enable_offload_lto({arguments})")
    assert expected in tree.configure(status=1)


def test_the_regions_of_a_shared_library_run_on_the_device(tmp_path):
    tree = Tree(tmp_path)
    region = """#include <omp.h>
      int on_the_host(void) { int host = 1;
      #pragma omp target map(from : host)
      host = omp_is_initial_device();
      return host; }"""
    tree.write("region.c", region)
    tree.write("main.c", "int on_the_host(void); int main(void) { return on_the_host(); }")
    lists = """add_library(region SHARED region.c)
      add_executable(app main.c)
      target_link_libraries(app PRIVATE region)
      pyptx_enable_offload_lto(app ARCHITECTURES 80)
      enable_testing()
      add_test(NAME app COMMAND app)"""
    tree.lists(lists, "C")
    tree.configure(f"-DCMAKE_C_COMPILER={clang(19)}")
    tree.build()
    assert tree.ctest() == {"app": "Passed"}
