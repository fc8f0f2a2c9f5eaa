"""Calls mean what they do on a host, whichever command line compiled each side."""

import shlex
import sys
from array import array

import pytest
from support import KERNEL, ptxtool, run, system_tool

from ptxtool.formats.cubin import read_cubin
from ptxtool.run import launch

BUILD_TYPES = pytest.mark.parametrize("build_type", ["Debug", "Release"])
PLAIN = "--target=nvptx64-nvidia-cuda", "-flto", "-nogpulib", "-nostdlibinc", "-fno-exceptions"
OWNER = """
#ifndef __device__
#define __device__
#endif
struct Owner {
  int *p;
  __device__ Owner(int *p) : p(p) {}
  __device__ Owner(Owner &&other) : p(other.p) { other.p = nullptr; }
  __device__ __attribute__((noinline)) ~Owner() { if (p) ++*p; }
};
__device__ __attribute__((noinline)) void sink(Owner o) { Owner mine(static_cast<Owner &&>(o)); }
"""
RELEASES = f'{OWNER}extern "C" {KERNEL} void k(int *count) {{ sink(Owner(count)); }}'


def by_clang(project, name, source, *flags):
    project.write(name, source)
    run(
        system_tool("clang-22", "clang-22"),
        *flags,
        "-c",
        name,
        "-o",
        f"{name}.o",
        cwd=project.folder,
    )
    return f"{name}.o"


def result_of(image, *arguments):
    launch(image, "k", out := array("i", [0]), *arguments, device="cpu")
    return out[0]


def printed(project, *objects, build_type="Release"):
    image = project.link("a.fatbin", *objects, "--build-type", build_type)
    return project.ptxtool("run", "--device=cpu", image).stdout


@pytest.mark.parametrize(
    "question", ["--compile-flags c++", "--compile-flags cuda", "--offload-cuda-flags"]
)
def test_the_flags_that_we_print_release_an_object_once(project, question):
    flags = [*shlex.split(ptxtool("config", *question.split()).stdout), "-O2"]
    if "cuda" in question:
        source = RELEASES.replace(KERNEL, "__global__")
        built = by_clang(project, "k.cu", source, *flags, "--offload-arch=sm_80")
    else:
        built = by_clang(project, "k.cpp", RELEASES, *flags)
    assert result_of(project.link("k.ptx", built)) == 1


@pytest.mark.gpu_kit("repairs")
def test_the_flags_for_c_pass_a_union_whole(project):
    source = f"""#include <string.h>
      typedef union {{ struct {{ char tag; double number; }} boxed; char text[16]; }} Value;
      __attribute__((noinline)) Value same(Value v) {{ return v; }}
      {KERNEL} void k(int *out, char *text) {{ Value v; memcpy(&v, text, 16); *out = same(v).text[3]; }}"""
    flags = shlex.split(ptxtool("config", "--compile-flags", "c").stdout)
    built = by_clang(project, "k.c", source, *flags, "-O2")
    assert result_of(project.link("k.ptx", built), bytes(range(16))) == 3
    other = project.compile(
        "o.c", "struct S { struct { char c; double d; } in; } s; void f(struct S x) { s = x; }"
    )
    assert (
        result_of(project.link("k.ptx", project.link("merged.bc", other, built)), bytes(range(16)))
        == 3
    )


def test_another_command_line_is_repaired_or_refused(project):
    assert result_of(project.link("k.ptx", by_clang(project, "k.cpp", RELEASES, *PLAIN))) == 1
    said = project.refusal(by_clang(project, "k.cpp", RELEASES, *PLAIN, "-O2"))
    assert "passes Owner as a copy of its bytes" in said and "--compile-flags c++" in said


@pytest.mark.parametrize("call", ["reader()->read(Handle(42))", "read(Handle(42))"])
def test_the_two_conventions_do_not_mix(project, call):
    header = """struct Handle { long v; Handle(long v) : v(v) {} Handle(const Handle &o) : v(o.v) {} };
      struct Reader { virtual long read(Handle); }; Reader *reader(); long read(Handle);"""
    library = """long Reader::read(Handle h) { return h.v; } long read(Handle h) { return h.v; }
      Reader one; Reader *reader() { return &one; }"""
    theirs = by_clang(project, "lib.cpp", header + library, *PLAIN, "-O2")
    ours = project.compile(
        "k.cpp", f'{header} extern "C" {KERNEL} void k(long *p) {{ *p = {call}; }}'
    )
    assert "--compile-flags c++" in project.refusal(ours, theirs)
    program = project.compile("main.cpp", f"{header} int main() {{ return {call}; }}")
    assert "--compile-flags c++" in project.refusal(program, theirs)


@BUILD_TYPES
@pytest.mark.gpu_kit("repairs")
def test_a_variant_keeps_its_bytes(project, build_type):
    source = """#include <array>
      #include <cstdio>
      #include <variant>
      struct Boxed { char tag; double number; };
      using Value = std::variant<Boxed, std::array<char, 16>>;
      [[gnu::noinline]] Value same(Value v) { return v; }
      int main() { puts(std::get<1>(same(std::array<char, 16>{"fifteen letters"})).data()); }"""
    built = project.compile("a.cpp", source, "--build-type", build_type)
    assert printed(project, built, build_type=build_type) == "fifteen letters\n"


def test_a_packed_member_of_unknown_alignment_is_refused_in_a_variadic_call(project):
    source = f"""struct __attribute__((packed)) Odd {{ char c; long l; char rest[7]; }};
      struct Outer {{ long first; struct Odd odd; }};
      int many(int n, ...) {{ return n; }}
      {KERNEL} void k(struct Outer *p) {{ p->first = many(0, 1, p->odd); }}"""
    assert "passes Odd through '...'" in project.refusal(project.compile("k.c", source))


@BUILD_TYPES
@pytest.mark.gpu_kit("repairs")
def test_irs_own_va_arg_and_local_stack(project, build_type):
    ir = """define i32 @sum(i32 %n, ...) noinline {
        %list = alloca ptr
        call void @llvm.va_start(ptr %list)
        %a = va_arg ptr %list, i32
        %b = va_arg ptr %list, double
        %whole = fptosi double %b to i32
        %r = add i32 %a, %whole
        ret i32 %r }
      define i64 @top(i32 %flag) noinline {
        %top = shl nsw i32 %flag, 31
        %wide = sext i32 %top to i64
        ret i64 %wide }
      define ptx_kernel void @k(ptr %out, i32 %minus_one) {
        %slot = alloca i32, addrspace(5)
        %r = call i32 (i32, ...) @sum(i32 0, i32 7, double 1000.5)
        store volatile i32 %r, ptr addrspace(5) %slot
        %back = load volatile i32, ptr addrspace(5) %slot
        %wide = call i64 @top(i32 %minus_one)
        %high = lshr i64 %wide, 32
        %sign = trunc i64 %high to i32
        %all = add i32 %back, %sign
        store i32 %all, ptr %out
        ret void }"""
    image = project.link("k.ptx", project.write("k.ll", ir), "--build-type", build_type)
    assert result_of(image, -1) == 1006


@BUILD_TYPES
@pytest.mark.gpu_kit("repairs")
def test_a_move_between_address_spaces(project, build_type):
    ir = """@tile = internal addrspace(3) global [16 x i8] undef
      define ptx_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
        call void @llvm.memmove(ptr addrspace(3) @tile, ptr addrspace(1) %in, i32 %n, i1 false)
        call void @llvm.memmove(ptr addrspace(1) %out, ptr addrspace(3) @tile, i32 %n, i1 false)
        ret void }"""
    image = project.link("k.ptx", project.write("k.ll", ir), "--build-type", build_type)
    assert result_of(image, bytes([1, 2, 3, 4]), 3) == 0x030201


@pytest.mark.parametrize("cast", ["void (*)(void *)", "long (*)(void *)", "int (*)(void *, int)"])
def test_a_callback_through_a_cast_has_its_stack_and_registers(project, cast):
    source = f"""int work(int *p) {{
        int a[1000], r[64];
        for (int i = 0; i < 1000; i++) a[i] = p[i];
        _Pragma("unroll") for (int i = 0; i < 64; i++) r[i] = ((volatile int *)p)[i];
        _Pragma("unroll") for (int i = 0; i < 64; i++) ((volatile int *)p)[i] = r[63 - i];
        return p[1] = a[p[0]]; }}
      void *callback = work;
      {KERNEL} void k(int *p) {{ (({cast})callback)(p{", 1" * cast.count(",")}); }}"""
    (kernel,) = read_cubin(
        project.link("k.cubin", project.compile("k.c", source)).read_bytes(), ""
    ).kernels
    assert 4000 <= kernel.stack < 5000 and kernel.registers >= 64


@pytest.mark.gpu_kit("repairs")
def test_a_constructor_gets_mains_arguments(project):
    source = """#include <stdio.h>
      __attribute__((constructor)) static int first(int count, char **words) { return printf("%d\\n", count + !words[1]); }
      int main(void) {}"""
    assert printed(project, project.compile("a.c", source)) == "2\n"


def test_a_users_function_replaces_no_intrinsic_that_c_lacks(project):
    source = """#include <stdio.h>
      volatile double two = 2; volatile int three = 3;
      int main(void) { printf("%g\\n", __builtin_powi(two, -three)); }"""
    own = project.compile("own.c", "double powi(double x, unsigned n) { return 99; }")
    assert printed(project, project.compile("a.c", source), own) == "0.125\n"


@BUILD_TYPES
def test_printf_in_cuda_prints_what_the_driver_cannot(project, build_type):
    def built(call):
        source = f'extern "C" __global__ void k(int *out) {{ {call}; }}'
        options = "--build-type", build_type
        return project.link("k.ptx", project.compile("k.cu", source, *options), *options)

    def output(image):
        script = f"import ptxtool.run; ptxtool.run.launch({str(image)!r}, 'k', None, device='cpu')"
        return run(sys.executable, "-c", script).stdout

    image = built('printf("%zu%% %5tx %%zu", sizeof(int) << 40, (ptrdiff_t)255)')
    assert output(image) == "4398046511104%    ff %zu"
    assert ", ".join(map(str, b"%llu%% %5llx %%zu")) in image.read_text()
    image = built('printf("%.*s %hhd", 2, "abc", 257)')
    assert output(image) == "ab 1"
    assert len(built('printf("%.*s", 2, "abc")').read_text()) > 5 * len(
        built('printf("%s", "a")').read_text()
    )


def test_a_vprintf_of_the_users_own_gets_every_format(project):
    source = f'int vprintf(const char *, void *); {KERNEL} void k(int *out) {{ *out = vprintf("%.*s", 0); }}'
    own = "int vprintf(const char *format, void *list) { return format[1]; }"
    objects = [
        project.compile(n, text, "--", "-nostdlibinc", "-w")
        for n, text in (("k.c", source), ("own.c", own))
    ]
    assert result_of(project.link("k.ptx", *objects, "-nostdlib")) == ord(".")
