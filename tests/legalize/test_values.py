"""A repair keeps the meaning: programs print what the host's build prints."""

import itertools
import math
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from support import CUDA12, DEVICES, KERNEL, run

from ptxtool.run import launch

BUILD_TYPES = ["Debug", "Release"]
PROGRAMS = sorted((Path(__file__).parent / "programs").iterdir())


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.name)
@DEVICES
@pytest.mark.gpu_kit("repairs")
def test_program_prints_what_the_host_prints(project, source, device):
    project.write(source.name, source.read_text())
    # The programs use clang's extensions, so Zig's clang compiles them for the host too.
    clang = [sys.executable, "-m", "ziglang", "clang", "-w", "-fno-exceptions"]
    text = re.sub(r"\btry\b", "if (1)", source.read_text())
    project.write(f"host{source.suffix}", re.sub(r"catch \(.*\) \{", "if (int error = 0) {", text))
    run(*clang, "-fPIC", "-c", f"host{source.suffix}", "-o", "host.o", cwd=project.folder)
    run("cc", "host.o", "-o", "host", "-lm", cwd=project.folder)
    expected = run(project.folder / "host").stdout
    assert expected
    for build_type in BUILD_TYPES:
        program = project.program(source.name, source.read_text(), "-w", build_type=build_type)
        assert project.ptxtool("run", "--device", device, program).stdout == expected


def launched(project, build_type, ir, *arguments, **more_files):
    files = {"k.ll": ir, **{f"{name}.ll": text for name, text in more_files.items()}}
    inputs = [project.write(name, text) for name, text in files.items()]
    image = project.link("k.fatbin", *inputs, "--build-type", build_type, "--arch", "80")
    launch(image, "k", *arguments, device="cpu")


@pytest.mark.parametrize("build_type", BUILD_TYPES)
@pytest.mark.gpu_kit("repairs")
def test_unusual_initial_values_have_the_right_bytes(project, build_type):
    values = {
        "<8 x i1> <i1 1, i1 0, i1 1, i1 0, i1 0, i1 0, i1 0, i1 1>": "85",
        "<4 x i4> <i4 1, i4 2, i4 3, i4 -1>": "21f3",
        "i24 -2": "feffff",
        "bfloat 1.0": "803f",
        "[1 x fp128] [fp128 0xL00000000000000013FFF000000000000]": "01" + "00" * 13 + "ff3f",
        "x86_fp80 0xK3FFF8000000000000000": "0000000000000080ff3f",
        "<2 x float> <float 0x7FF4000000000000, float -0.0>": "0000a07f00000080",
        "{ <3 x i8>, i8 } { <3 x i8> splat (i8 7), i8 9 }": "0707070009",
    }
    ir = "".join(f"@v{i} = global {value}\n" for i, value in enumerate(values))
    ir += "define ptx_kernel void @k(ptr %out) {\n"
    for i, expected in enumerate(values.values()):
        ir += f"%p{i} = getelementptr i8, ptr %out, i64 {16 * i}\n"
        ir += f"call void @llvm.memcpy(ptr %p{i}, ptr @v{i}, i64 {len(expected) // 2}, i1 true)\n"
    out = bytearray(16 * len(values))
    launched(project, build_type, ir + "ret void\n}", out)
    assert out.hex() == "".join(expected.ljust(32, "0") for expected in values.values())


@pytest.mark.parametrize("build_type", BUILD_TYPES)
@pytest.mark.gpu_kit("repairs", tolerance=1e-3)
def test_intrinsics_that_c_does_not_reach(project, build_type):
    ir = """
    define ptx_kernel void @k(ptr %out, ptr %wide, float %x, i24 %odd, {} %nothing, double %huge) {
      %pair = call {float, float} @llvm.sincos(float %x)
      store {float, float} %pair, ptr %out
      %half = fptrunc float %x to half
      %log = call half @llvm.log(half %half)
      %rem = frem half %log, 0.25
      %back = fpext half %rem to float
      %p2 = getelementptr float, ptr %out, i64 2
      store float %back, ptr %p2
      %exponent = sext i24 %odd to i64
      %scaled = call float @llvm.ldexp(float %x, i64 %exponent)
      %p3 = getelementptr float, ptr %out, i64 3
      store float %scaled, ptr %p3
      %high = call i128 @llvm.fptosi.sat(double %huge)
      %some = call i128 @llvm.fptoui.sat(float %x)
      store i128 %high, ptr %wide
      %w1 = getelementptr i128, ptr %wide, i64 1
      store i128 %some, ptr %w1
      ret void
    }"""
    out, wide = np.zeros(4, np.float32), np.zeros(4, np.uint64)
    launched(project, build_type, ir, out, wide, 2.5, -3, 0, 1e300)
    remainder = math.fmod(np.float16(math.log(2.5)), 0.25)
    assert list(out) == pytest.approx([math.sin(2.5), math.cos(2.5), remainder, 2.5 / 8], rel=1e-6)
    assert list(wide) == [2**64 - 1, 2**63 - 1, 2, 0]


@pytest.mark.parametrize("build_type", BUILD_TYPES)
@pytest.mark.gpu_kit("repairs")
def test_aliases_and_address_spaces_across_inputs(project, build_type):
    library = """
    @pair = hidden addrspace(1) global {i32, i32} {i32 1, i32 2}
    @second = hidden alias i32, getelementptr ({i32, i32}, ptr addrspace(1) @pair, i64 0, i32 1)
    @bias = addrspace(4) global i32 40
    define weak i32 @choice() { ret i32 100 }
    @original = alias i32 (), ptr @choice
    """
    ir = """
    @second = external global i32
    @bias = external global i32
    declare i32 @original()
    define i32 @choice() { ret i32 200 }
    define ptx_kernel void @k(ptr %out) {
      %a = load i32, ptr @second
      %b = load i32, ptr @bias
      %c = call i32 @original()
      %d = call i32 @choice()
      %ab = add i32 %a, %b
      %cd = add i32 %c, %d
      %sum = add i32 %ab, %cd
      store i32 %sum, ptr %out
      ret void
    }"""
    out = np.zeros(1, np.int32)
    launched(project, build_type, ir, out, library=library)
    assert out[0] == 342


@pytest.mark.parametrize("build_type", BUILD_TYPES)
@pytest.mark.gpu_kit("repairs")
def test_kernel_only_repairs(project, build_type):
    source = f"""
    #define SHARED __attribute__((address_space(3)))
    __attribute__((loader_uninitialized)) SHARED int a[2], b[2], c[2], d[2];
    struct Gain {{ int value; Gain(int v) {{ value = 2 * v; }} }} first(21), second(first.value);
    struct sums {{ int v[4]; }};
    int param0 = 1000;
    __attribute__((noinline)) int get(int *p) {{ return *p; }}
    extern "C" {KERNEL} void k(int *out, sums s, int i) {{
      SHARED int *buffer;
      switch (i & 3) {{
      case 0: buffer = a; break; case 1: buffer = b; break;
      case 2: buffer = c; break; default: buffer = d;
      }}
      c[1] = 0, buffer[i - 1] = 9;
      __atomic_fetch_add(&s.v[i], 5, __ATOMIC_RELAXED);
      out[0] = c[1], out[1] = second.value, out[2] = s.v[2], out[3] = get(&param0);
    }}"""
    policy = ("--build-type", build_type)
    image = project.link("k.fatbin", project.compile("k.cpp", source, *policy), *policy)
    out, sums = np.zeros(4, np.int32), np.zeros(1, [("v", np.int32, 4)])[0]
    sums["v"] = [1, 2, 3, 4]
    launch(image, "k", out, sums, 2, device="cpu")
    assert list(out) == [9, 84, 8, 1000]


@pytest.mark.parametrize("uses_builtin", [False, True])
def test_a_repair_calls_the_users_own_maths(project, uses_builtin):
    body = "__builtin_expf(x) + 100" if uses_builtin else "x + 100"
    libm = project.compile(
        "libm.c", f"float expf(float x) {{ return {body}; }}", "--", "-fno-builtin"
    )
    run(sys.executable, "-m", "ziglang", "ar", "rc", "libm.a", libm, cwd=project.folder)
    kernel = project.compile("k.c", f"{KERNEL} void k(float *p) {{ *p = __builtin_expf(*p); }}")
    out = np.zeros(1, np.float32)
    launch(project.link("k.ptx", kernel, "-L.", "-lm", "-nostdlib"), "k", out, device="cpu")
    assert out[0] == 100 + uses_builtin


def every_atomic(arch):
    """One function for each kind of operation, type and address space, with every ordering."""
    integers = ["i8", "i16", "i32", "i64", *["i128"] * (arch >= 90)]
    operations = [
        (op, t) for op in ("load", "store", "cmpxchg", "xchg", "add", "umax") for t in integers
    ]
    operations += [
        (op, t)
        for op in ("load", "xchg", "fadd", "fmax")
        for t in ("half", "bfloat", "float", "double")
    ]
    operations += [("load", "ptr"), ("xchg", "ptr"), ("uinc_wrap", "i32"), ("usub_sat", "i64")]
    scopes = itertools.cycle(
        ["", *(f'syncscope("{s}")' for s in ("block", "cluster", "device", "singlethread"))]
    )
    for number, ((operation, kind), space) in enumerate(
        itertools.product(operations, (0, 1, 3, 5))
    ):
        pointer, align = f"ptr addrspace({space}) %p", "align 16"
        yield f"define ptx_kernel void @k{number}(ptr %slot, {kind} %v) {{"
        yield f"%p = load ptr addrspace({space}), ptr %slot"
        orders = {"load": ["unordered", "acquire"], "store": ["release"]}.get(
            operation, ["acq_rel"]
        )
        for order in ["monotonic", *orders, "seq_cst"]:
            how = f"{next(scopes)} {order}"
            yield {
                "load": f"load atomic volatile {kind}, {pointer} {how}, {align}",
                "store": f"store atomic {kind} %v, {pointer} {how}, {align}",
                "cmpxchg": f"cmpxchg {pointer}, {kind} %v, {kind} 1 {how} acquire, {align}",
            }.get(operation, f"atomicrmw {operation} {pointer}, {kind} %v {how}, {align}")
        yield f"fence {next(scopes)} seq_cst\nret void\n}}"


@pytest.mark.parametrize(
    ("arch", "build_type"),
    [(60, "Release"), (60, "Debug"), (70, "Release"), (90, "Release"), (90, "Debug")],
)
def test_every_atomic_builds(project, arch, build_type):
    source = project.write("k.ll", "\n".join(every_atomic(arch)))
    toolkit = ["--cuda-path", CUDA12] * (arch < 75)
    cubin = project.link("k.cubin", source, "--arch", arch, "--build-type", build_type, *toolkit)
    kernels = set(re.findall(rb"\.text\.k\d+", cubin.read_bytes()))
    assert len(kernels) == source.read_text().count("define")


@pytest.mark.parametrize("build_type", BUILD_TYPES)
@pytest.mark.gpu_kit("repairs")
def test_integers_are_rounded_once_and_overflow_to_infinity(project, build_type):
    """The host's back end has both faults too, so tests/generated cannot show them."""
    cases = [
        ("sitofp i32", 0x1010001, "bfloat", 0x4B81),
        ("sitofp i64", -(0x101 << 40) - 1, "bfloat", 0xD781),
        ("uitofp i128", (0x103 << 100) - 1, "bfloat", 0x7581),
        ("uitofp i256", 1 << 130, "float", 0x7F800000),
        ("sitofp i256", -(1 << 200), "float", 0xFF800000),
        ("sitofp i256", -(1 << 127), "float", 0xFF000000),
    ]
    ir = "define ptx_kernel void @k(ptr %out, ptr %in) {\n"
    for i, (conversion, _, real, _) in enumerate(cases):
        ir += f"""%from{i} = getelementptr i256, ptr %in, i64 {i}
          %n{i} = load {conversion.split()[1]}, ptr %from{i}
          %r{i} = {conversion} %n{i} to {real}
          %to{i} = getelementptr i32, ptr %out, i64 {i}
          store {real} %r{i}, ptr %to{i}\n"""
    given = b"".join(number.to_bytes(32, "little", signed=True) for _, number, _, _ in cases)
    launched(project, build_type, ir + "ret void }", out := np.zeros(len(cases), "u4"), given)
    assert [*map(hex, out)] == [hex(case[3]) for case in cases]
