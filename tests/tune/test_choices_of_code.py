"""Each of these was far from nvcc's code for a public kernel."""

import re
from array import array

import pytest
from reading import cuobjdump

from ptxtool.run import launch


def ptx_of(project, source):
    return project.link("k.ptx", project.compile("k.cu", source, "--arch=80")).read_text()


@pytest.mark.parametrize(
    ("step", "is_unrolled"),
    [
        ("sum += __half2float(in[i]);", True),
        (
            'asm("{.reg .pred p; setp.ne.u32 p, %1, 0; @p add.f32 %0, %0, %0;}" : "+f"(sum) : "r"(int(in[i])));',
            True,
        ),
        (
            'asm("mov.b32 %0, %1; shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "=f"(sum) : "f"(sum + float(in[i])));',
            False,
        ),
    ],
)
def test_only_assembly_of_several_threads_keeps_a_loop_rolled(project, step, is_unrolled):
    source = f"""#include <cuda_fp16.h>
      __global__ void k(const half *in, float *out, int n) {{
        float sum = 0; for (int i = 0; i < n; i++) {{ {step} }} *out = sum;
      }}"""
    assert (ptx_of(project, source).count("ld.global") > 1) == is_unrolled


def test_only_a_table_that_asks_for_it_is_in_constant_memory(project):
    source = """
      __device__ const int plain[20000] = {1, 2, 3};
      __constant__ const int asked[4] = {4, 5, 6, 7};
      inline __device__ int local(int i) { static const int own[4] = {8, 9, 1, 2}; return own[i]; }
      __global__ void k(int *p) { *p = plain[*p] + asked[*p] + local(*p); }"""
    ptx = ptx_of(project, source)
    assert (ptx.count("ld.const"), ptx.count("ld.global.nc")) == (1, 2)


def test_a_called_function_knows_its_memory_if_its_callers_agree(project):
    source = """
      static __device__ __noinline__ int inner(int *p) { return p[p[0]]; }
      static __device__ __noinline__ int outer(int *p) { return inner(p + 1) + inner(p + 2); }
      static __device__ __noinline__ int either(int *p) { return p[p[1]]; }
      __global__ void k(int *p, int i) {
        __shared__ int tile[64];
        tile[i] = *p;
        *p = outer(tile + i) + either(tile) + either(p);
      }"""
    ptx = ptx_of(project, source)
    assert (ptx.count("ld.shared"), len(re.findall(r"ld\.[bsu]32", ptx))) == (2, 2)


def test_a_long_loop_is_unrolled_for_an_arrays_sake(project):
    work = "".join(f"x = x * in[{n} * 96 + i] + state[i];" for n in range(4))
    source = f"""__global__ void k(const float *in, float *out, int n) {{
      float state[96] = {{}}, x = 0;
      while (n--) for (int i = 0; i < 96; i++) {{ {work} state[i] = x; }}
      *out = x;
    }}"""
    assert ".local" not in ptx_of(project, source)


def test_a_blocks_short_loop_needs_no_division(project):
    source = "__global__ void k(int *p) { for (int i = threadIdx.x; i < 256; i += blockDim.x) p[i] = i; }"
    assert "div." not in ptx_of(project, source)


def test_neighbours_on_the_stack_are_merged(project):
    source = """__global__ void k(float *p, int n) {
      float kept[64];
      for (int i = 0; i < n; i++) kept[i] = p[i];
      *p = kept[int(*p)];
    }"""
    assert "st.local.v" in ptx_of(project, source)


def test_a_long_loop_that_calls_the_maths_library_stays_a_loop(project):
    source = """__global__ void k(float *p) {
      float kept[60], sum = 0;
      for (int i = 0; i < 60; i++) kept[i] = p[i];
      for (int i = 0; i < 60; i++) sum += sinf(kept[i]);
      *p = sum;
    }"""
    assert ptx_of(project, source).count("cvt.rni") < 10


@pytest.mark.parametrize(
    "reading",
    [
        "for (int i = 0; i < 16; i++) sum += tile[threadIdx.y * 16 + i] * p[i];",
        "for (int i = 0; i < n; i++) sum = sum * sum + tile[i];",
    ],
)
def test_neighbours_in_shared_memory_are_merged(project, reading):
    source = f"""__global__ void k(float *p, int n) {{
      __shared__ float tile[256];
      float sum = tile[threadIdx.y * 16 + threadIdx.x] = p[threadIdx.x];
      __syncthreads();
      {reading}
      *p = sum;
    }}"""
    assert re.search(r"ld\.shared\.(v4\.b32|v2\.b64)", ptx_of(project, source))


def test_no_padding_takes_a_kernel_past_its_shared_memory(project):
    source = """__global__ void k(int *p) {
      __shared__ int one[1], many[8192], rest[4095];
      one[*p] = 1, many[*p] = 2, rest[*p] = 3;
      __syncthreads();
      *p = one[p[1]] + many[p[1]] + rest[p[1]];
    }"""
    image = project.link("k.cubin", project.compile("k.cu", source, "--arch=80"))
    assert "SHARED:49152" in cuobjdump("-res-usage", image)


def test_branches_that_read_different_memories_keep_their_own_loads(project):
    source = """__global__ void k(const float *in, float *out, int n, int edge) {
      extern __shared__ float tile[];
      float sum = 0;
      for (int i = 0; i < n; i++)
        if (i < edge + threadIdx.x) sum += tile[i + 1] * out[i];
        else sum += in[i] * out[i];
      *out = sum;
    }"""
    ptx = ptx_of(project, source)
    assert "ld.shared" in ptx and not re.search(r"ld\.[bf]32", ptx)


@pytest.mark.gpu_kit("repairs")
def test_a_choice_between_memories_reads_writes_and_counts_in_the_right_one(project):
    source = """__constant__ int table[4] = {10, 20, 30, 40};
    extern "C" __global__ void k(int *p, int *out) {
      __shared__ int tile[8];
      int i = threadIdx.x, *own = i & 1 ? tile : p;
      tile[i] = 100, tile[i + 4] = 0;
      __syncthreads();
      own[i] += i;
      int before = atomicAdd(own + 4, 7);
      __syncthreads();
      out[i] = own[i ^ 2] + (i < 2 ? table : tile)[i] + own[4] + before % 7;
    }"""
    image = project.link("k.ptx", project.compile("k.cu", source, "--arch=80"))
    assert not re.search(r"\s(ld|st|atom\.add)\.[bsu]32", image.read_text())
    launch(
        image,
        "k",
        own := array("i", [1] * 4 + [0]),
        out := array("i", [0] * 4),
        block=4,
        device="cpu",
    )
    assert (own.tolist(), out.tolist()) == ([1, 1, 3, 1, 14], [27, 137, 115, 218])
