"""The precompiled headers change nothing but the time."""

import pytest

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
