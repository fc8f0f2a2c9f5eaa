"""Which definition wins, what is taken from archives, and what is kept."""

import numpy as np
import pytest
from reading import symbols
from support import KERNEL, run, system_tool

from ptxtool.link.codegen.cut import cut
from ptxtool.link.split.slices import Slice, Taken
from ptxtool.run import launch

CALLS_F = f"int f(void); {KERNEL} void k(int *p) {{ *p = f(); }}"


def value(project, *arguments):
    out = np.zeros(1, np.int32)
    launch(project.link("k.ptx", *arguments), "k", out, device="cpu")
    return out[0]


def returning(project, name, number, attribute=""):
    return project.compile(f"{name}.c", f"{attribute} int f(void) {{ return {number}; }}")


def test_strong_beats_weak_and_the_first_weak_wins(project):
    kernel, strong = project.compile("k.c", CALLS_F), returning(project, "strong", 1)
    weak = [returning(project, f"weak{n}", n, "__attribute__((weak))") for n in (2, 3)]
    assert value(project, kernel, *weak, strong) == 1
    assert value(project, kernel, *weak) == 2
    assert value(project, kernel, *reversed(weak)) == 3


def test_the_largest_common_wins_and_a_definition_beats_it(project):
    source = f"int table[2]; {KERNEL} void k(int *p) {{ *p = table[1]; }}"
    inputs = [
        project.compile("k.c", source, "--", "-fcommon"),
        project.compile("big.c", "int table[9];", "--", "-fcommon"),
    ]
    assert "table[36]" in project.link("k.ptx", *inputs).read_text()
    assert value(project, *inputs, project.compile("real.c", "int table[2] = {4, 5};")) == 5


def test_an_inline_functions_static_is_one_variable(project):
    header = "inline int next() { static int n; return ++n; } template <int N> int slot = N;"
    other = project.compile("a.cpp", f"{header} int f() {{ slot<7> += 10; return next(); }}")
    source = (
        f'{header} int f(); extern "C" {KERNEL} void k(int *p) {{ f(); *p = next() + slot<7>; }}'
    )
    assert value(project, project.compile("k.cpp", source), other) == 19


@pytest.mark.parametrize("flags", ["rcs", "rcS", "rcsT"], ids=["indexed", "no index", "thin"])
def test_archives_are_lazy_in_any_order(project, flags):
    middle = project.compile("a_long_member_name.c", "int g(void); int f(void) { return g() + 1; }")
    leaf = project.compile("leaf.c", "int g(void) { return 41; }")
    unused = project.compile("unused.c", f"int gone(void); {KERNEL} void other(void) {{ gone(); }}")
    project.archive("libleaf.a", leaf, unused, flags=flags)
    project.archive("libmiddle.a", middle, returning(project, "second", 0), flags=flags)
    kernel = project.compile("k.c", CALLS_F)
    assert value(project, "-L", ".", "-l", "leaf", "-lmiddle", kernel, "libleaf.a") == 42
    whole = ["-Wl,--whole-archive", "libleaf.a", "-Wl,--no-whole-archive", "libmiddle.a"]
    assert "undefined symbol: gone" in project.refusal(kernel, *whole)
    assert "undefined symbol: gone" in project.refusal(
        kernel, "libleaf.a", "libmiddle.a", "-u", "other"
    )


def test_a_weak_reference_takes_nothing_from_an_archive(project):
    source = f"__attribute__((weak)) int f(void); {KERNEL} void k(int *p) {{ *p = f ? f() : 7; }}"
    library = project.archive("libf.a", returning(project, "f", 1))
    kernel = project.compile("k.c", source)
    assert value(project, kernel, library) == 7
    assert value(project, kernel, library, "-uf") == 1


def test_what_the_host_can_name_is_kept_and_never_folded(project):
    source = f"""
    int setting = 3, twin = 3, untouched = 9;
    const int limit = 4;
    __attribute__((address_space(4))) int coefficient = 5;
    __attribute__((visibility("hidden"))) int private_setting = 6;
    __attribute__((visibility("hidden"))) int on_request = 7;
    int asked_for(void) {{ return 1; }}
    int unasked(void) {{ return 2; }}
    __attribute__((visibility("hidden"))) {KERNEL} void hidden(int *p) {{ *p = twin; }}
    {KERNEL} void k(int *p) {{ *p = setting + coefficient + private_setting; }}
    """
    inputs = [project.compile("k.c", source), "--export", "asked_for", "--export=on_request"]
    kept = set(symbols(project.link("k.cubin", *inputs)))
    assert kept >= {"k", "hidden", "setting", "twin", "untouched", "limit", "coefficient"}
    assert kept >= {"asked_for", "on_request"}
    assert not kept & {"private_setting", "unasked"}
    ptx = project.link("k.ptx", *inputs).read_text()
    assert "[setting]" in ptx and "[coefficient]" in ptx


def test_all_problems_are_listed_with_their_chains(project):
    source = f"""float scale(float);
    extern int missing;
    int twice() {{ return 1; }}
    __attribute__((noinline)) float smooth(const float *p) {{
      return scale(*p);
    }}
    extern "C" {KERNEL} void blur(float *p) {{
      *p = smooth(p) + missing;
    }}"""
    library = project.archive(
        "libvecmath.a", project.compile("vecmath.c", "float scale(float x) { return x; }")
    )
    inputs = [
        project.compile("blur.cpp", source),
        project.compile("b.cpp", "int twice() { return 2; }"),
    ]
    assert project.refusal(*inputs, library).splitlines() == [
        "ptxtool: error: duplicate symbol: twice()",
        "  blur.cpp:3: defined in blur.cpp.o",
        "  b.cpp:1: defined in b.cpp.o",
        "  note: keep one definition, or make the others static, inline or weak",
        "ptxtool: error: undefined symbol: missing",
        "  blur.cpp:8:24: used by kernel blur",
        "  needed by blur.cpp.o",
        "ptxtool: error: undefined symbol: scale(float)",
        "  blur.cpp:5:14: called from smooth(float const*)",
        "  blur.cpp:8:12: called from kernel blur",
        "  needed by blur.cpp.o",
        "  note: libvecmath.a(vecmath.c.o) defines 'scale' with C linkage; declare it extern \"C\"",
    ]


def test_why_names_the_kernels_and_the_calls(project):
    library = project.compile("lib.c", "int g(void) { return 1; }")
    middle = project.compile("middle.c", "int g(void);\nint f(void) { return g(); }")
    kernel = project.compile("k.c", f"{CALLS_F}\n{KERNEL} void idle(void) {{}}")
    said = project.ptxtool(
        "link", kernel, middle, library, "-o", "k.ptx", "--why=g", "--why=h"
    ).stdout
    assert "middle.c:2:22: called from f\n  k.c:1:" in said
    assert "reached by kernel k\n" in said
    assert "h is not in the sm_75 image" in said


@pytest.mark.parametrize("suffix", ["bc", "ll"])
def test_a_merged_library_links_like_its_parts(project, suffix):
    first = "static int n = 1; int g(void); inline int both() { return 30; } int f() { return n++ + g() + both(); }"
    second = "static int n = 11; inline int both() { return 30; } int g() { return n++; }"
    parts = [
        project.compile("a.cpp", first, "--", "-fshort-wchar"),
        project.compile("b.cpp", second),
    ]
    merged = project.link(f"merged.{suffix}", project.archive("libparts.a", *parts))
    kernel = project.compile(
        "k.cpp", f'int f(); extern "C" {KERNEL} void k(int *p) {{ *p = f(); }}'
    )
    assert value(project, kernel, merged) == 42
    assert "duplicate symbol: f()" in project.refusal(merged, parts[0], output="again.bc")


def test_a_relocatable_link_keeps_what_nothing_in_it_uses(project):
    weak = project.write("a.ll", "define linkonce_odr i32 @f() { ret i32 8 }")
    other = project.write("b.ll", "define linkonce_odr i32 @g() { ret i32 9 }")
    partial = project.link("partial.o", "-r", other, weak)
    assert value(project, project.compile("k.c", CALLS_F), partial) == 8


def test_bitcode_of_an_older_llvm(project):
    project.write("k.c", "int f(void) { return 6; }")
    flags = ["--target=nvptx64-nvidia-cuda", "-O1", "-g", "-emit-llvm", "-c", "-nogpulib"]
    run(system_tool("clang-19", "clang-19"), *flags, "k.c", "-o", "old.bc", cwd=project.folder)
    assert value(project, "old.bc", project.compile("k.c", CALLS_F)) == 6


def test_c_may_count_on_the_optimiser_to_drop_a_call(project):
    source = f"""void bad_size(void);
      static inline int checked(int size) {{ if (size != 4) bad_size(); return size; }}
      __attribute__((optnone)) int slow(int n) {{ return n; }}
      {KERNEL} void k(int *p) {{ *p = slow(checked(sizeof *p)); }}"""
    assert "bad_size" not in project.link("k.ptx", project.compile("k.c", source)).read_text()


def test_a_mention_that_the_link_did_not_bind_is_our_bug():
    text = b"declare void @f()\ndefine void @k() {\n  call void @f()\n  ret void\n}\n"
    taken = {"k": Taken("", "visible", "k")}
    assert "call void null()" in str(
        cut(text, Slice(taken, {"f": None}), iter(()))
    )  # weak, and undefined
    with pytest.raises(AssertionError, match="did not bind f"):
        cut(text, Slice(taken, {}), iter(()))


def test_a_deep_archive_is_prepared_at_once_and_a_member_that_drops_out_may_be_damaged(project):
    members = [
        project.compile(f"f{n}.c", f"int f{n + 1}(void); int f{n}(void) {{ return f{n + 1}(); }}")
        for n in range(6)
    ]
    last = "void gone(void); static int no(void) { return 0; } int f6(void) { if (no()) gone(); return 1; }"
    members += [project.compile("f6.c", last), project.compile("gone.c", "void gone(void) {}")]
    archive = project.folder / project.archive("lib.a", *members)
    data = archive.read_bytes()
    at = data.rindex(b"BC\xc0\xde") + 200
    archive.write_bytes(data[:at] + bytes(64) + data[at + 64 :])
    kernel = project.compile("k.c", f"int f0(void); {KERNEL} void k(int *p) {{ *p = f0(); }}")
    project.link("k.ptx", kernel, archive, "--no-cache", "-j1", "--time-trace=trace.json")
    assert (project.folder / "trace.json").read_text().count('"prepare"') <= 5
    assert "gone.c.o" in project.refusal(kernel, archive, "-ugone")
