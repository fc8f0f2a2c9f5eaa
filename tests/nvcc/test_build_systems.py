"""A project that knows nothing of PyPTX, with the tools that people put around nvcc."""

import json
import re
import shutil

import pytest
from cmake_support import EXAMPLES, NEWEST, Tree, oldest_cmake
from nvcc_support import OURS, RUNNABLE
from support import CUDA, ptxtool, run, system_tool

EXAMPLE = EXAMPLES / "plain-cuda"
RESULT = "20 landed; the highest is at 980 m, moving at -20 m/s\n"
BUILTIN = {"PTXTOOL_CLANG": "builtin"}
SWITCH = "-DCMAKE_CUDA_COMPILER=ptxtool-nvcc", "-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared"


def sections_of_cubin(program):
    run(CUDA / "bin" / "cuobjdump", "-xelf", "all", program, cwd=program.parent)
    (cubin,) = program.parent.glob("*.cubin")
    return run("readelf", "-SW", cubin).stdout


@pytest.mark.parametrize(
    ("is_oldest", "generator", "build_type"),
    [(False, "Ninja", "Release"), (True, "Unix Makefiles", "Debug")],
)
def test_cmake(tmp_path, is_oldest, generator, build_type):
    cmake = oldest_cmake() if is_oldest else NEWEST
    tree = Tree(tmp_path / "é a", EXAMPLE, cmake=cmake, generator=generator, env=BUILTIN)
    tree.configure(*SWITCH, f"-DCMAKE_BUILD_TYPE={build_type}")
    assert "ptxtool:" not in tree.build()
    assert ptxtool("run", tree.output("particles")).stdout == RESULT
    sections = sections_of_cubin(tree.output("particles"))
    assert ".debug_line" in sections and (".debug_info" in sections) == (build_type == "Debug")

    assert "Building" not in tree.build()
    tree.write("forces.cuh", (EXAMPLE / "forces.cuh").read_text() + "\n")
    assert sorted(re.findall(r"Building \w+ object \S+/(\S+)", tree.build())) == [
        "forces.cu.o",
        "step.cu.o",
    ]


def test_make(tmp_path):
    source = shutil.copytree(EXAMPLE, tmp_path / "source")
    run(
        system_tool("make", "make"),
        "NVCC=ptxtool-nvcc",
        f"LDFLAGS={RUNNABLE}",
        cwd=source,
        env=BUILTIN,
    )
    assert ptxtool("run", source / "particles").stdout == RESULT


def test_find_package_adds_tests_budgets_and_policies(tmp_path):
    tree = Tree(tmp_path, env={**BUILTIN, "CUDACXX": "ptxtool-nvcc"})
    tree.write(
        "main.cu",
        """__global__ void k(int *p) { __shared__ volatile int s[64]; s[threadIdx.x] = 7; *p = s[0]; }
        int main() { int *p; cudaMallocManaged(&p, 4); k<<<1, 1>>>(p); cudaDeviceSynchronize(); return *p != 7; }""",
    )
    policy = tree.write("policy.yaml", "Release: {debug_info: lines}")
    tree.lists(
        """add_executable(app main.cu)
        set_target_properties(app PROPERTIES PYPTX_MAX_SHARED ${LIMIT} CUDA_RUNTIME_LIBRARY Shared)
        enable_testing()
        pyptx_add_test(NAME app COMMAND app)""",
        "CUDA",
    )
    tree.configure("-DCMAKE_BUILD_TYPE=Release", f"-DPyPTX_POLICY_FILE={policy}", "-DLIMIT=128")
    assert "256" in tree.build(status=1)
    tree.configure("-DLIMIT=256")
    tree.build()
    assert tree.ctest() == {"app": "Passed"}
    assert ".debug_line" in sections_of_cubin(tree.output("app"))
    tree.write("policy.yaml", "Release: {debug_info: none}")
    tree.build()
    assert ".debug_line" not in sections_of_cubin(tree.output("app"))


@pytest.fixture
def cached(folder):
    folder.write("k.cu", '#ifndef __CUDA_ARCH__\n#include "host.h"\n#endif\n__global__ void k() {}')
    folder.write("host.h", "int first;")

    def compile_with(launcher, env):
        (folder.folder / "k.o").unlink(missing_ok=True)
        command = launcher, OURS, "-arch", "sm_80", "-MD", "-MF", "k.d", "-c", "k.cu", "-o", "k.o"
        assert run(*command, cwd=folder.folder, env={**BUILTIN, **env}).stderr == ""
        assert "host.h" in (folder.folder / "k.d").read_text()
        (folder.folder / "k.d").unlink()
        return run("nm", folder.folder / "k.o").stdout

    return compile_with


def test_ccache(folder, cached):
    ccache, env = system_tool("ccache", "ccache"), {"CCACHE_DIR": folder.folder / "cache"}
    assert cached(ccache, env) == cached(ccache, env)
    assert re.search(r"cache_hit\s+1", run(ccache, "--print-stats", env=env).stdout)
    folder.write("host.h", "int second;")
    assert "second" in cached(ccache, env)


def test_sccache(folder, cached, sccache):
    assert cached("sccache", sccache) == cached("sccache", sccache)
    stats = run("sccache", "--show-stats", "--stats-format=json", env=sccache).stdout
    assert json.loads(stats)["stats"]["cache_hits"]["counts"]
    folder.write("host.h", "int second;")
    assert "second" in cached("sccache", sccache)


def test_clangd(tmp_path):
    clangd = system_tool("clangd-22", "clangd-22")
    tree = Tree(tmp_path, EXAMPLE, env=BUILTIN)
    tree.configure(*SWITCH)
    ptxtool("compile-commands", tree.binary, cwd=tree.source, env=BUILTIN)
    check = clangd, "--check=step.cu", "--check-lines=1"
    assert "0 errors" in run(*check, cwd=tree.source).stderr
    tree.write("step.cu", (EXAMPLE / "step.cu").read_text().replace("fall(", "fell("))
    assert "fell" in run(*check, cwd=tree.source, status=3).stderr
