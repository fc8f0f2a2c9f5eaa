"""The precompiled headers change nothing but the time."""

import pytest

from ptxtool.compile import preamble

SOURCE = """#include <cuda_fp16.h>
__global__ void k(half *p) { assert(p); atomicAdd(p, __shfl_xor_sync(~0u, sinf(*p) + MINE, 1)); }"""


@pytest.fixture
def build(project):
    def ptx(*flags, cache="cache"):
        env = {"PTXTOOL_CACHE_DIR": project.folder / cache}
        built = project.compile("k.cu", SOURCE, "--", "-DMINE=1", *flags, env=env)
        return project.link("k.ptx", built).read_text()

    return ptx


def precompiled(project):
    return list(project.folder.glob("cache/**/*.pch"))


def test_the_code_is_the_same_without_a_cache_or_with_a_damaged_one(project, build):
    project.write("a file", "")
    without = build(cache="a file/cache")
    assert build() == without
    (stored,) = precompiled(project)
    stored.write_bytes(stored.read_bytes()[:-5000] + bytes(5000))
    assert build() == without


def test_only_flags_that_the_headers_could_see_get_their_own(project, build):
    assert "__assertfail" in build()
    project.write("include/mine.h", "")
    build("-DALSO_MINE", "-Iinclude", "-Wall")
    assert len(precompiled(project)) == 1
    assert "__assertfail" not in build("-DNDEBUG")
    assert len(precompiled(project)) == 2


def test_a_users_header_that_hides_one_of_them_is_seen(project, build):
    build("-Iinclude")
    for factor in (4, 64):
        project.write(
            "include/math.h", f"#include_next <math.h>\n#undef MINE\n#define MINE {factor}"
        )
        assert {4: "0f40800000", 64: "0f42800000"}[factor] in build("-Iinclude", "-w")


CUB = """// A comment, /* and another */
#include <cstdio>
#include <cub/warp/warp_reduce.cuh>
#include <cuda_fp16.h>
__global__ void k(int *p) { __shared__ cub::WarpReduce<int>::TempStorage s; *p = cub::WarpReduce<int>(s).Sum(*p) + 1; }"""


def test_a_library_that_a_file_starts_with_is_precompiled_where_there_is_room(project):
    def built(source, cache, size="2G"):
        env = {"PTXTOOL_CACHE_DIR": project.folder / cache, "PTXTOOL_CACHE_SIZE": size}
        project.compile("k.cu", source, "--", "-MD", env=env)
        assert "warp_reduce.cuh" in (project.folder / "k.cu.d").read_text()
        (stored,) = project.folder.glob(f"{cache}/**/*.pch")
        return project.link("k.ptx", "k.cu.o").read_text(), stored.with_name(
            "includes.h"
        ).read_text()

    plain, nothing = built(CUB, "small", "20M")
    assert built(CUB, "large") == (
        plain,
        "#include <cstdio>\n#include <cub/warp/warp_reduce.cuh>\n",
    )
    assert not nothing
    assert built(CUB.replace("+ 1", "+ 2"), "large")[0] != plain


@pytest.mark.parametrize(
    ("start", "is_taken"),
    [
        ("\ufeff/* a\r\n b */ # include<vector>\r\n", True),
        ("#define CUB_SOMETHING\n", False),
        ('#include "mine.h"\n', False),
        ("#include <mine.h>\n", False),
        ("#if 0\n", False),
        ("// \\\n", False),
        ("/*\n", False),
    ],
)
def test_only_includes_that_nothing_comes_before_count(project, start, is_taken):
    source = project.write("k.cu", f"{start}#include <thrust/sort.h>\n*/")
    assert ("thrust" in preamble.of(source)) == is_taken


def test_cpp_sources_share_their_heaviest_standard_header(project):
    env = {"PTXTOOL_CACHE_DIR": project.folder / "cache"}
    main = 'int main() { std::cout << std::string("a") + "b"; }'
    for number, start in enumerate(["<iostream>\n#include <string>", "<map>\n#include <iostream>"]):
        built = project.compile(f"p{number}.cpp", f"#include {start}\n{main}", env=env)
        assert project.ptxtool("run", "--device=cpu", project.link("p", built)).stdout == "ab"
    project.compile(
        "own.cpp", "#define _LIBCPP_ENABLE_CXX17_REMOVED_AUTO_PTR\n#include <vector>", env=env
    )
    (stored,) = precompiled(project)
    assert stored.with_name("includes.h").read_text() == "#include <iostream>\n"
