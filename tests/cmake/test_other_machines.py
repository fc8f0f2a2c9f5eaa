"""distcc's workers compile device sources, and sccache serves links. Both servers are the test's."""

import json
import os
import re
import subprocess
import tempfile
import time

import pytest
from cmake_support import Tree
from reading import cuobjdump
from support import free_port, run, system_tool

SOURCES = {
    "a.c": "#include <math.h>\nfloat a(float x) { return sinf(x + FROM_CMAKE); }",
    "b.cpp": '#include <vector>\nextern "C" int b(int n) { return std::vector<int>(n, FROM_CMAKE)[0]; }',
    "size.h": "#define SIZE 4",
    "c.cu": """#include <cub/warp/warp_reduce.cuh>
      #include "size.h"
      extern "C" __device__ float a(float);
      extern "C" __device__ int b(int);
      __global__ void c(int *out) {
        __shared__ cub::WarpReduce<int>::TempStorage storage;
      #pragma unroll SIZE
        for (int i = 0; i < *out; i++) out[i] = cub::WarpReduce<int>(storage).Sum(a(i) + b(i + SIZE));
      }""",
}


def module(folder, **env):
    tree = Tree(folder, env={"PTXTOOL_CLANG": "", **env})
    for name, text in SOURCES.items():
        tree.write(name, text)
    tree.lists("""
        pyptx_add_module(k a.c b.cpp c.cu ARCHITECTURES 80 FORMAT cubin)
        target_compile_definitions(k PRIVATE FROM_CMAKE=2)
    """)
    return tree


@pytest.fixture
def distcc_worker(tmp_path):
    """Its address, and its log."""
    system_tool("clang-22", "clang-22")
    port, log = free_port(), tmp_path / "distccd.log"
    command = [system_tool("distccd", "distcc"), "--daemon", "--no-detach", "--log-stderr"]
    command += ["--listen=127.0.0.1", "--allow=127.0.0.1", f"--port={port}", "--jobs=2"]
    with tempfile.TemporaryDirectory() as scratch, open(log, "w") as output:
        os.chmod(scratch, 0o777)  # started by root, it becomes another user
        env = {**os.environ, "TMPDIR": scratch}
        with subprocess.Popen([*command, "--log-level=info"], stderr=output, env=env) as server:
            while server.poll() is None and "listening on" not in log.read_text():
                time.sleep(0.05)
            yield f"127.0.0.1:{port}", log
            server.terminate()


def test_distcc_compiles_every_language_elsewhere(tmp_path, distcc_worker):
    address, log = distcc_worker
    (tmp_path / "state").mkdir()
    tree = module(tmp_path, DISTCC_HOSTS=address, DISTCC_FALLBACK=0, DISTCC_DIR=tmp_path / "state")
    codes = []
    for launcher in "", "distcc":
        tree.configure(f"-DCMAKE_C_COMPILER_LAUNCHER={launcher}", "-DCMAKE_BUILD_TYPE=Release")
        tree.build()
        codes.append(instructions(tree.output("k.cubin")))
    assert log.read_text().count("COMPILE_OK") == 3
    assert codes[0] == codes[1]
    first = tree.output("k.cubin").read_bytes()
    tree.build("--clean-first")
    assert tree.output("k.cubin").read_bytes() == first
    tree.write("size.h", "#define SIZE 1")
    tree.build()
    assert instructions(tree.output("k.cubin")) != codes[0]
    tree.write("size.h", "#define SIZE undeclared")
    assert "c.cu:7:" in tree.build(status=1)


def instructions(cubin):
    return re.findall(r"/\*[0-9a-f]{4}\*/ +(.*?);", cuobjdump("-sass", cubin))


def test_sccache_serves_the_link_of_a_machine_with_an_empty_cache(tmp_path, sccache):
    tree, images = module(tmp_path, **sccache), []
    for machine in "first", "second":
        tree.env["PTXTOOL_CACHE_DIR"] = tmp_path / machine
        tree.configure("-DPyPTX_PTXAS_LAUNCHER=sccache", "-DCMAKE_BUILD_TYPE=Release")
        tree.build("--clean-first")
        images.append(tree.output("k.cubin").read_bytes())
    stats = json.loads(run("sccache", "-s", "--stats-format=json", env=sccache).stdout)["stats"]
    hits, misses = (sum(stats[each]["counts"].values()) for each in ("cache_hits", "cache_misses"))
    assert hits == misses > 0
    assert images[0] == images[1]


def test_a_launcher_that_fails_is_named(project):
    built = project.compile("k.cu", "__global__ void k() {}")
    assert "no such program" in project.refusal(built, "--ptxas-launcher=absent", status=2)
    for launcher in "true", "false":
        said = project.refusal(built, "--no-cache", f"--ptxas-launcher={launcher}")
        assert f"{launcher} did not run ptxas" in said
