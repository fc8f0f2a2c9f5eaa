"""A call and its callee agree on where each argument is, and the emulator faults if they do not."""

import re
from array import array

import pytest
from run.kit import assembled, kernel, words
from support import CUDA, run

from ptxtool.run import KernelError, launch

THROUGH_POINTERS = """#include <stdio.h>
  typedef struct __attribute__((packed)) { long stamp; } Header;
  #pragma pack(2)
  typedef struct { double weight; } Sample;
  static long stamp_of(char kind, Header header) { return header.stamp + kind; }
  static double weight_of(char kind, Sample sample) { return sample.weight * kind; }
  static long (*volatile first)(char, Header) = stamp_of;
  static double (*volatile second)(char, Sample) = weight_of;
  int main(void) { printf("%ld %g", first(2, (Header){40}), second(2, (Sample){1.25})); }"""


@pytest.mark.parametrize("build_type", ["Debug", "Release"])
@pytest.mark.gpu_kit("repairs")
def test_a_packed_structure_through_a_pointer(project, build_type):
    program = project.program("main.c", THROUGH_POINTERS, build_type=build_type)
    assert project.ptxtool("run", program).stdout == "42 2.5"


def calling(alignment, size=8):
    callee = """.func (.param .b32 result) second(.param .b32 kind, .param .align 8 .b8 header[8]) {
      .reg .b32 %low; ld.param.b32 %low, [header]; st.param.b32 [result], %low; ret; }
      .global .u64 callee = second;"""
    passed = f".param .align {alignment} .b8"
    stores = "".join(f"st.param.b8 [bytes+{n}], {n};" for n in range(size))
    call = f"""ld.volatile.global.u64 %d1, [callee];
      {{ .param .b32 first; {passed} bytes[{size}]; .param .b32 back; st.param.b32 [first], 3; {stores}
      shape: .callprototype (.param .b32 _) _ (.param .b32 _, {passed} _[{size}]);
      call (back), %d1, (first, bytes), shape; ld.param.b32 %r1, [back]; }}
      st.u32 [%out], %r1;"""
    return assembled(kernel(call, callee))


def test_a_call_that_its_callee_reads_differently_faults():
    assert words(calling(8)) == [0x03020100]
    for wrong in calling(1), calling(4), calling(4, size=4):
        with pytest.raises(KernelError, match="second"):
            words(wrong)


@pytest.mark.parametrize("compilers", [("clang", "nvcc"), ("nvcc", "clang")], ids="-".join)
def test_calls_between_our_code_and_nvccs(project, compilers):
    start = "struct __attribute__((packed)) P { long a; }; extern __shared__ float tile[];\n"
    caller = """__device__ float2 g(char, float2, P); __device__ P h(char);
      extern "C" __global__ void k(float *p) {
        tile[0] = 100; *p = g(1, make_float2(p[0], p[1]), P{3}).y + h(2).a; }"""
    callee = """__device__ float2 g(char c, float2 x, P p) { return {x.y, x.x + c + p.a + tile[0]}; }
      __device__ P h(char c) { return {c}; }"""
    objects = [
        project.compile(name, start + text, "--compiler", compiler)
        for name, text, compiler in zip(("a.cu", "b.cu"), (caller, callee), compilers, strict=True)
    ]
    ptx = project.link("k.ptx", *objects)
    run(CUDA / "bin/ptxas", ptx, "-o", project.folder / "k.cubin")
    launch(ptx, "k", values := array("f", [10, 20]), shared=4, device="cpu")
    assert values[0] == 116


def test_a_packed_parameter_of_a_kernel_is_where_the_host_puts_it(project):
    source = """struct __attribute__((packed)) P { long a; };
      extern "C" __global__ void k(char c, P p, long *out) { *out = c + p.a; }"""
    ptx = project.link("k.ptx", project.compile("k.cu", source)).read_text()
    assert re.search(r"\.param \.align 1 \.b8 k_param_1\[8\]", ptx)
