"""With the precompiled headers or without, a compile gives the same code and the same messages."""

import os
import random
import re
import shlex
import time

import pytest
from support import system_tool

from ptxtool.driver.headers import preamble
from ptxtool.toolkit.clang import find_clang

KERNEL = '\nextern "C" __global__ void k(int *p) { *p = tile(); }'
TILE = "#pragma once\n__device__ inline int tile() {{ return {}; }}"


@pytest.fixture
def stored(project):
    """The constant that k stores, when its file starts with these lines."""

    def compiled(start, *flags, **env):
        env = {"PTXTOOL_CACHE_DIR": project.folder / "cache", **env}
        time.sleep(0.03)  # what has only just changed is not kept
        built = project.compile("k.cu", start + KERNEL, "--", "-Ifirst", "-Ilib", *flags, env=env)
        return int(
            re.search(r"st\.global\S+\s+\S+, (\d+)", project.link("k.ptx", built).read_text())[1]
        )

    return compiled


def precompiled(project):
    """The largest has CUDA's own headers."""
    return sorted(project.folder.glob("cache/**/*.pch"), key=lambda each: -each.stat().st_size)


@pytest.mark.parametrize("command", ["compile", "nvcc -c"])
@pytest.mark.parametrize("start", ["", '#include <cuda/std/limits>\n#include "own.h"\n'])
def test_every_pass_uses_them_and_runs_once(project, command, start):
    """A compile that fails with them is run again without, so nothing else would show it."""
    real, log = shlex.join(find_clang().command), project.folder / "log"
    clang = project.write("clang", f'#!/bin/sh\necho "$*" >>"{log}"\nexec {real} "$@"')
    clang.chmod(0o755)
    project.write("own.h", "using Limits = cuda::std::numeric_limits<int>;")
    project.write("k.cu", start + f"__global__ void k() {{ {'Limits::max();' * bool(start)} }}")
    project.ptxtool(*command.split(), "k.cu", "-o", "k.o", env={"PTXTOOL_CLANG": clang})
    passes = [line for line in log.read_text().splitlines() if line.endswith("k.cu")]
    skipped = f"-preamble-bytes={len(start)}," if start else "-include-pch"
    assert [skipped in each for each in passes] == [True] * len(command.split())


def test_the_object_is_the_same_without_a_cache_or_with_a_damaged_one(project):
    def built(cache):
        env = {"PTXTOOL_CACHE_DIR": project.folder / cache}
        source = "#include <cuda/std/cassert>\n__global__ void k(int *p) { assert(p); }"
        return (project.folder / project.compile("k.cu", source, env=env)).read_bytes()

    project.write("a file", "")
    without = built("a file/cache")
    assert built("cache") == built("cache") == without
    for kept in precompiled(project):
        kept.write_bytes(kept.read_bytes()[:-5000] + bytes(5000))
        assert built("cache") == without


def test_a_macro_counts_though_no_header_spells_it(project, stored):
    project.write(
        "lib/cutlass/tile.h", f"#if TILE > 64\n{TILE.format(2)}\n#else\n{TILE.format(1)}\n#endif"
    )
    for size, expected in (128, 2), (32, 1):
        assert stored("#include <cutlass/tile.h>", "-DTILE=MINE", f"-DMINE={size}") == expected
    assert len(precompiled(project)) == 3


def test_targets_share_cudas_own_headers_unless_their_flags_reach_those(project, stored):
    body = "__device__ int tile() { return sizeof(size_t) + OWN; }"
    assert [stored(body, f"-DOWN={n}", f"-Iown{n}") for n in (1, 2)] == [9, 10]
    assert len(precompiled(project)) == 1
    project.write("own/limits.h", "#include_next <limits.h>\n#define OWN 3")
    assert stored(body, "-Iown") == 11
    assert stored(body.replace("OWN", "EXIT_FAILURE"), "-DEXIT_FAILURE=5", "-w") == 9


def test_every_change_to_the_headers_is_seen(project, stored):
    start = "#include <cutlass/all.h>"
    asking = (
        "#if __has_include(<later.h>)\n#include <later.h>\n#else\n#include <cutlass/tile.h>\n#endif"
    )
    project.write("lib/cutlass/all.h", asking)
    header = project.write("lib/cutlass/tile.h", TILE.format(1))
    assert stored(start) == 1
    assert precompiled(project)
    before = header.stat()
    header.write_text(TILE.format(2))
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert stored(start) == 2
    project.write("first/cutlass/tile.h", TILE.format(3))
    assert stored(start) == 3
    project.write("lib/later.h", TILE.format(4))
    assert stored(start) == 4


def test_a_header_that_is_saved_while_it_is_precompiled(project, stored):
    project.write("lib/cutlass/tile.h", TILE.format(1))
    project.write("new.h", TILE.format(20))
    saving = f"""#!/bin/sh
      {system_tool("clang-22", "clang-22")} "$@"; status=$?
      case "$*" in *emit-pch*preamble1.h) [ -f new.h ] && cat new.h > lib/cutlass/tile.h && rm new.h;; esac
      exit $status"""
    project.write("clang", saving).chmod(0o755)
    for _ in range(2):
        assert stored("#include <cutlass/tile.h>", PTXTOOL_CLANG=project.folder / "clang") == 20


def test_a_header_with_no_guard_is_read_once(project, stored):
    project.write(
        "lib/cuda_utils.h", "__device__ int table[1];\n__device__ int tile() { return 2; }"
    )
    project.write("lib/cutlass/empty.h", "")
    assert stored("#include <cuda_utils.h>\n#include <cutlass/empty.h>") == 2
    assert precompiled(project)


def test_a_headers_warning_comes_each_time_and_can_be_an_error(project):
    project.write("lib/cutlass/tile.h", "__device__ inline int tile() {}")
    project.write("k.cu", "#include <cutlass/tile.h>" + KERNEL)
    for flags, status in ([], 0), ([], 0), (["-Werror=return-type"], 1):
        said = project.ptxtool("compile", "k.cu", "-o", "k.o", "--", "-Ilib", *flags, status=status)
        assert "In file included from k.cu:1" in said.stderr and "return-type" in said.stderr


def test_a_prefix_map_applies_to_the_headers(project):
    project.write(
        "lib/cutlass/tile.h", "__device__ inline int tile() { assert(threadIdx.x); return 1; }"
    )
    source = project.write("k.cu", "#include <cutlass/tile.h>" + KERNEL)
    flags = f"-I{project.folder}/lib", f"-ffile-prefix-map={project.folder}=."
    project.ptxtool("compile", source, "-o", "k.o", "--", *flags)
    image = project.link("k.cubin", "k.o").read_bytes()
    assert b"lib/cutlass/tile.h" in image and bytes(project.folder) not in image


def test_includes_keep_their_order(project):
    checks = "#define _LIBCPP_HARDENING_MODE _LIBCPP_HARDENING_MODE_DEBUG"
    project.write("lib/stdafx.h", checks)
    main = "int main() { std::vector<int> v; v.reserve(8); volatile int beyond = v[3]; }"
    program = project.program(
        "main.cpp", f"#include <stdafx.h>\n#include <vector>\n{main}", "-Ilib", "-w"
    )
    project.ptxtool("run", "--device=cpu", program, status=134)


def test_the_dependencies_have_the_precompiled_files(project):
    project.write("lib/cutlass/tile.h", TILE.format(1))
    for _ in range(2):
        project.compile("k.cu", "#include <cutlass/tile.h>" + KERNEL, "--", "-Ilib", "-MD")
        assert "lib/cutlass/tile.h" in (project.folder / "k.cu.d").read_text()


@pytest.mark.parametrize(
    ("start", "is_taken"),
    [
        ("\ufeff/* a\r\n b */ # include<vector>\r\n", True),
        ("#include <mine.h> // it's why\n", True),
        ('#define URL "http://a/*" \\\n  more\n#ifdef URL\n#include <a//b.h>\n#endif\n', True),
        ("#if 0\n", False),
        ("#if __LINE__ > 1\n#endif\n", False),
        ("#pragma pack(1)\n", False),
        ("int first;\n", False),
        ("// \\\n", False),
        ("/*\n", False),
    ],
)
def test_only_directives_that_nothing_else_comes_before_count(project, start, is_taken):
    source = project.write("k.cu", f"{start}#include <thrust/sort.h>\n*/")
    assert any(b"thrust" in each.text for each in preamble.of(source)) == is_taken


def test_random_edits_give_what_a_whole_parse_gives(project):
    """-H only lists the headers, so with it clang reads them all."""
    rng, env = random.Random(0), {"PTXTOOL_CACHE_DIR": project.folder / "cache"}
    lines = [
        '#include "a.h"',
        "#include <b.h>",
        '#if VALUE > 3\n#include "c.h"\n#else\n#undef VALUE\n#endif',
        "/* a\n comment */ #undef VALUE",
        "#undef SQUARE\n#define SQUARE(x) ((x) == (x))",
    ]
    for _ in range(14):
        for name in rng.sample("abc", 2) if project.folder.joinpath("lib").exists() else "abc":
            number, unused = rng.randrange(8), "int unused;" * (rng.random() < 0.3)
            folder = (
                rng.choice(["src", "first", "lib"])
                if project.folder.joinpath(f"lib/{name}.h").exists()
                else "lib"
            )
            project.write(
                f"{folder}/{name}.h",
                f"#ifndef {name}_H\n#define {name}_H\n#undef VALUE\n#define VALUE {number}\n"
                f"__device__ inline int of_{name}() {{ {unused} return sizeof __FILE__; }}\n"
                f"#define {name.upper()}_SIZE of_{name}()\n#endif\n",
            )
        start = "\n".join(rng.choices(lines, k=rng.randrange(1, 5)))
        uses = "".join(
            f"\n#ifdef {name}\n+ {name}\n#endif" for name in ("VALUE", "A_SIZE", "B_SIZE", "C_SIZE")
        )
        body = f"\n__global__ void k(int *p) {{ *p = __LINE__ {uses}\n#ifdef SQUARE\n+ SQUARE(p)\n#endif\n; }}"
        project.write("src/k.cu", start + body)
        time.sleep(0.03)
        results = []
        for more in ["-H"], [], []:
            command = "compile", "src/k.cu", "-o", "k.o", "--", "-Ifirst", "-Ilib", "-Wall", *more
            said = project.ptxtool(*command, env=env).stderr
            results.append(
                (re.sub(r"(?m)^\.+ .*\n", "", said), project.link("k.ptx", "k.o").read_text())
            )
        assert results[0] == results[1] == results[2], start
    assert len(precompiled(project)) > 5
