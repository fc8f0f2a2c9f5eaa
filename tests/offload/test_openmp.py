"""OpenMP with LLVM 19, the version for which Debian has the device runtime."""

from array import array
from pathlib import Path

import pytest
from offload_support import Offload, Program, clang, device, flags, load_openmp
from reading import elf, symbols
from support import CUDA

from ptxtool.offload.installation import installation_of
from ptxtool.support.errors import InputError
from ptxtool.target.arch import Arch
from ptxtool.toolkit.cuda import find_toolkit

SOURCES = Path(__file__).parent / "sources"
OPENMP = "-fopenmp", "--offload-arch=sm_80", f"--cuda-path={CUDA}", "-Wno-unknown-cuda-version"
GENERIC, GUARDED = 1, 3  # a kernel's mode, as its environment tells the runtime


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """By the level that the sources are compiled at, and the link's build type."""
    found = {}
    for level, build_types in (("-O2", ["Release"]), ("-O0", ["Debug", "Release"])):
        work = Offload(tmp_path_factory.mktemp("openmp"))
        sources = SOURCES / "regions.cpp", SOURCES / "fill.cpp"
        work.tool(clang(19, "clang++"), *OPENMP, "-foffload-lto", level, "-g", "-c", *sources)
        for name in build_types:
            options = device(f"--build-type={name}")
            line = *flags("link"), *OPENMP, "regions.o", "fill.o", *options, "-o", name
            assert work.tool(clang(19, "clang++"), *line).stderr == ""
            found[level, name] = Program(work.folder / name)
    return found


def kernel(program, function):
    return next(name for name in program.entries() if f"_{function}_l" in name)


def launch(program, module, function):
    name, out = kernel(program, function), array("i", [9] * 65)
    mode = module.read(f"{name}_kernel_environment")[2]
    module.launch(name, None, out, block=64 + 32 * (mode == GENERIC))  # a warp for serial code
    return mode, list(out)


@pytest.mark.parametrize("build", [("-O2", "Release"), ("-O0", "Release"), ("-O0", "Debug")])
def test_regions_compute_the_same_however_they_are_optimised(programs, build, capfd):
    program = programs[build]
    assert {"scale", "order"} < program.registered()
    with load_openmp(program) as module:
        module.write("scale", array("i", [5]))
        expected = [*range(500, 532), *range(531, 595, 2), 1]
        assert launch(program, module, "generic") == (GENERIC, expected)
        mode, values = launch(program, module, "guarded")
        assert values == [*range(0, 7 * 64, 7), 7]
        assert mode == (GUARDED if "-O2" in build else GENERIC)
        assert launch(program, module, "allocating")[1][1] == 81
    assert capfd.readouterr().out == "between 531\n"


def test_the_runtimes_symbols_are_in_a_cubin_that_llvm_19_can_read(programs):
    program = programs["-O2", "Release"]
    cubin, name = program.cubins()["sm_80"], kernel(program, "generic")
    own = {"__omp_rtl_device_environment", "__omp_rtl_device_memory_pool"}
    assert {*own, f"{name}_kernel_environment", f"{name}_dynamic_environment"} < {*symbols(cubin)}
    assert elf(cubin)["e_flags"] & 0xFF == 80


@pytest.mark.parametrize("build_type", ["Debug", "Release"])
def test_constructors_run_as_the_runtime_starts_them(programs, build_type):
    program = programs["-O0", build_type]
    names = symbols(program.cubins()["sm_80"])
    with load_openmp(program) as module:
        for table, expected in (("init", [1, 2, 0, 0]), ("fini", [1, 2, -1, -2])):
            listed = [name for name in names if name.startswith(f"__{table}_array_object_")]
            assert sorted(int(name.rpartition("_")[2]) for name in listed) == [*range(len(listed))]
            start, end = (module.read(f"__{table}_array_{side}") for side in ("start", "end"))
            assert array("q", end)[0] - array("q", start)[0] == 8 * len(listed) > 0
            module.launch(f"nvptx$device${table}")
            assert list(array("i", module.read("order"))) == expected


def test_a_missing_device_runtime_is_named(work):
    work.write("main.c", "int main(void) {\n#pragma omp target\n;\n}")
    work.tool(clang(22), *OPENMP, "-foffload-lto", "-nogpulib", "-c", "main.c")
    said = work.tool(clang(22), *flags("link"), *OPENMP, "main.o", status=1).stderr
    assert "has no OpenMP device runtime" in said
    assert "libomp-19-dev" in said
    assert "libomp-19-dev" in work.refusal("main.o")


def test_llvm_19s_machine_code_is_joined_by_cuda_12(work):
    work.write("main.c", "int main(void) {\n#pragma omp target\n;\n}")
    runtime = f"--libomptarget-nvptx-bc-path={clang(19).resolve().parent.parent / 'lib'}"
    work.tool(clang(19), *flags("link"), *OPENMP, runtime, "-O1", "main.c")
    assert "__omp_offloading" in work.ptxtool("inspect", "a.out").stdout


def test_an_old_runtime_cannot_load_cubins_for_new_gpus(work):
    with pytest.raises(InputError, match="cannot load any cubin for sm_100"):
        installation_of(clang(19)).openmp_toolkit(find_toolkit(), [Arch(90), Arch(100)])
    work.ptxtool(
        "link", work.write("k.ll", ";"), "-o", "k.cubin", "--arch=100", "--cuda-version=12"
    )
    assert elf(work.folder / "k.cubin")["e_flags"] & 0xFF != 100  # which is why


def test_a_constructor_that_clang_leaves_out_is_explained(work):
    main = """int main() { std::complex<double> wide(1, 2); std::complex<float> narrow;
      #pragma omp target map(from : narrow)
      narrow = std::complex<float>(wide); }"""
    link = clang(19, "clang++"), *flags("link"), *flags("openmp"), *OPENMP, "-O2", "-w", "main.cpp"
    work.write("main.cpp", f"#include <complex>\n{main}")
    said = work.tool(*link, status=1).stderr
    assert "begin declare target" in said and "other parameters" not in said
    advised = "#pragma omp begin declare target\n#include <complex>\n#pragma omp end declare target"
    work.write("main.cpp", f"{advised}\n{main}")
    work.tool(*link)
