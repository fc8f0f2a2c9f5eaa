#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <math.h>
#include <stdint.h>

#include "record.h"

__constant__ int table[4] = {3, 1, 4, 1};

#define LAYOUT(T) SEE(sizeof(T) * 100 + alignof(T))
#define LAYOUTS(T) LAYOUT(T##1) LAYOUT(T##2) LAYOUT(T##3) LAYOUT(T##4)

KERNEL(basics) {
  __shared__ __align__(16) float4 tile[64];
  dim3 block = blockDim;
  uint3 index = threadIdx;
  SEE(block.x + 10 * block.y + 100 * block.z) SEE(index.x + 10 * index.y + 100 * index.z)
  SEE(gridDim.x + 10 * gridDim.y + 100 * gridDim.z) SEE(blockIdx.y) SEE(+warpSize) SEE(table[t % 4])
  LAYOUTS(char) LAYOUTS(uchar) LAYOUTS(short) LAYOUTS(ushort) LAYOUTS(int) LAYOUTS(uint)
  LAYOUTS(long) LAYOUTS(ulong) LAYOUTS(longlong) LAYOUTS(ulonglong) LAYOUTS(float) LAYOUTS(double)
  tile[t] = make_float4(t, 1, 2, -t);
  ((int4 *)global)[t] = make_int4(t, 2 * t, 3 * t, 4 * t);
  __threadfence_block(), __threadfence(), __threadfence_system();
  __syncthreads();
  SEE(tile[63 - t].w) SEE(__ldg((int4 *)global + 63 - t).z) SEE(__ldg((char *)global + t))
  SEE(__syncthreads_count(t % 3)) SEE(!!__syncthreads_and(t)) SEE(!!__syncthreads_or(t == 40))
  SEE(!!__isShared(tile)) SEE(!!__isGlobal(tile)) SEE(!!__isGlobal(global)) SEE(!!__isLocal(&record))
  SEE(__cvta_shared_to_generic(__cvta_generic_to_shared(tile + t)) == tile + t)
}

KERNEL(warp) {
  const unsigned all = ~0u;
  SEE(__ballot_sync(all, t % 3)) SEE(!!__all_sync(all, t < 40)) SEE(!!__any_sync(all, t == 40))
  SEE(!!__uni_sync(all, t < 40))
#define SHUFFLES(value, width)                                                     \
  SEE(__shfl_sync(all, value, 5, width)) SEE(__shfl_up_sync(all, value, 3, width)) \
  SEE(__shfl_down_sync(all, value, 3, width)) SEE(__shfl_xor_sync(all, value, 6, width))
  SHUFFLES(t, 32) SHUFFLES(t * 0.5f, 8) SHUFFLES(t / 3.0, 16) SHUFFLES(-t * 0x100000001LL, 4)
  SEE(__shfl_down_sync(all, (short)-t, 1))
  int same;
  SEE(__match_any_sync(all, t % 5)) SEE(__match_any_sync(all, t / 4 * 0.1))
  SEE(__match_all_sync(all, t / 40, &same)) SEE(!!same)
  SEE(__reduce_add_sync(all, t)) SEE(__reduce_min_sync(all, t - 9)) SEE(__reduce_min_sync(all, t - 9u))
  SEE(__reduce_max_sync(all, t - 9)) SEE(__reduce_max_sync(all, t - 9u))
  SEE(__reduce_and_sync(all, t + 0u)) SEE(__reduce_or_sync(all, t + 0u)) SEE(__reduce_xor_sync(all, t * 3u))
  __syncwarp();
}

// Each thread has cells of its own, so the order of threads does not matter.
#define ATOMICS(scope, cell)                                                                    \
  {                                                                                             \
    int *i = (int *)(cell);                                                                     \
    unsigned *u = cell;                                                                         \
    unsigned long long *w = (unsigned long long *)(cell);                                       \
    *w = 0;                                                                                     \
    SEE(atomicAdd##scope(i, t)) SEE(atomicSub##scope(i, 9)) SEE(atomicMin##scope(i, -3))        \
    SEE(atomicMax##scope(i, 2)) SEE(atomicMax##scope(u, ~5u)) SEE(atomicMin##scope(u, 77u))     \
    SEE(atomicAnd##scope(i, 0x6e)) SEE(atomicOr##scope(u, 0x101u)) SEE(atomicXor##scope(i, t))  \
    SEE(atomicExch##scope(u, t % 4u)) SEE(atomicInc##scope(u, 2u)) SEE(atomicDec##scope(u, 7u)) \
    SEE(atomicCAS##scope(i, 1, 8)) SEE(atomicAdd##scope(w, 1ULL << 63))                         \
    SEE(atomicMax##scope((long long *)w, -2LL)) SEE(atomicCAS##scope(w, ~1ULL, 0ULL))           \
    SEE(atomicAdd##scope((double *)w, 1.5)) SEE(atomicExch##scope((float *)w, 2.5f))            \
    SEE(atomicAdd##scope((float *)w, 0.25f)) SEE(*w)                                            \
  }

KERNEL(atomics) {
  __shared__ __align__(8) unsigned shared[128];
  ATOMICS(, global + 2 * t) ATOMICS(_block, global + 2 * t) ATOMICS(_system, global + 2 * t)
  ATOMICS(, shared + 2 * t) ATOMICS(_block, shared + 2 * t)
  ATOMICS(, (t % 2 ? shared : global) + 2 * t)
  atomicAdd(global + 200, t);
  __syncthreads();
  SEE(global[200])
}

#define ROUNDED(name, ...) \
  SEE(name##_rn(__VA_ARGS__)) SEE(name##_rz(__VA_ARGS__)) SEE(name##_ru(__VA_ARGS__)) SEE(name##_rd(__VA_ARGS__))

KERNEL(intrinsics) {
  unsigned u = t * 0x9e3779b9u, v = u * u + 12345;
  int i = u, j = v;
  long long big = (long long)i * j;
  float x = (t - 20.5f) / 3, y = t + 0.7f;
  double d = (t - 20.5) / 3, e = t + 0.7;
  SEE(__popc(u)) SEE(__popcll(big)) SEE(__clz(t)) SEE(__clzll(big)) SEE(__ffs(t)) SEE(__ffsll(big))
  SEE(__brev(u)) SEE(__brevll(big)) SEE(__byte_perm(u, v, 0x5140)) SEE(__mul24(i, j)) SEE(__umul24(u, v))
  SEE(__mulhi(i, j)) SEE(__umulhi(u, v)) SEE(__mul64hi(big, -big)) SEE(__umul64hi(big, big))
  SEE(__hadd(i, j)) SEE(__rhadd(i, j)) SEE(__uhadd(u, v)) SEE(__sad(i, j, 1)) SEE(__usad(u, v, 1))
  SEE(__funnelshift_l(u, v, t)) SEE(__funnelshift_lc(u, v, t))
  SEE(__funnelshift_r(u, v, t)) SEE(__funnelshift_rc(u, v, t)) SEE(__dp4a(i, j, 1)) SEE(__dp4a(u, v, 1u))
  SEE(__float_as_uint(x)) SEE(__int_as_float(t)) SEE(__double_as_longlong(d))
  SEE(__hiloint2double(__double2hiint(d), __double2loint(e))) SEE(__saturatef(x))
  ROUNDED(__fadd, x, y) ROUNDED(__fsub, x, y) ROUNDED(__fmul, x, y) ROUNDED(__fdiv, x, y)
  ROUNDED(__dadd, d, e) ROUNDED(__dmul, d, e) ROUNDED(__ddiv, d, e) ROUNDED(__dsqrt, e) ROUNDED(__frcp, y)
  ROUNDED(__fmaf, x, y, x) ROUNDED(__fma, d, e, d) ROUNDED(__float2int, x) ROUNDED(__double2ull, e)
  ROUNDED(__int2float, i) ROUNDED(__ll2double, big) ROUNDED(__double2float, d)
  SEE(min(i, j)) SEE(min(i, v)) SEE(max(big, 5LL)) SEE(max(x, y)) SEE(min(x, e)) SEE(max(x, nanf("")))
  SEE(umin(u, v)) SEE(llmax(big, 1)) SEE(abs(i)) SEE(abs(x)) SEE(min((short)i, (short)j))
}

#define NARROW(One, Two, one, two)                                                                 \
  {                                                                                                \
    One a = __float2##one((t - 20.5f) / 3), b = t + 0.7, c = 3;                                    \
    Two p = __floats2##two##_rn(t / 7.0f, -t), q = __halves2##two(a, b), *cell = (Two *)global + t; \
    SEE(a + b) SEE(__hsub(a, b)) SEE(a * b) SEE(a / c) SEE(-a) SEE(__hfma(a, b, c)) SEE(__habs(a)) \
    SEE(__hmax(a, c)) SEE(a < c) SEE(__hge(a, c)) SEE(__##one##2float(a)) SEE(__##one##2int_rn(a)) \
    SEE(__hadd2(p, q)) SEE(p * q) SEE(__hfma2(p, q, q)) SEE(__hmin2(p, q)) SEE(__hlt2(p, q))       \
    SEE(__##two##2float2(p)) SEE(__high2##one(q)) SEE(hfloor(b)) SEE(__##one##_as_ushort(b))       \
    SEE(__shfl_xor_sync(~0u, a, 1)) SEE(__shfl_down_sync(~0u, p, 2)) LAYOUT(One) LAYOUT(Two)       \
    *cell = p;                                                                                     \
    SEE(atomicAdd(cell, q)) SEE(atomicAdd(&cell->y, c)) SEE(*cell)                                 \
  }

KERNEL(narrow_floats) {
  NARROW(__half, __half2, half, half2)
  NARROW(__nv_bfloat16, __nv_bfloat162, bfloat16, bfloat162)
}

// Compared loosely: the two compilers may contract libdevice's arithmetic differently.
#define NEAR(...) SEE((double)(__VA_ARGS__)) SEE((double)sizeof(__VA_ARGS__))

KERNEL(mathematics) {
  float x = (t + 1) / 70.0f, s, c;
  double d = (t + 1) / 70.0;
  NEAR(sinf(x)) NEAR(cos(x)) NEAR(exp(d)) NEAR(sqrt(x)) NEAR(pow(x, x)) NEAR(erff(x)) NEAR(fmaxf(x, 0.5f))
  NEAR(rsqrtf(x)) NEAR(rsqrt(x)) NEAR(rsqrt(d)) NEAR(rcbrt(d)) NEAR(sinpif(x)) NEAR(cospi(d))
  NEAR(erfinvf(x)) NEAR(erfcx(d)) NEAR(normcdff(x)) NEAR(normcdfinv(d)) NEAR(rhypotf(x, 2))
  NEAR(norm3df(x, 1, 2)) NEAR(rnorm4d(d, 1, 2, 3)) NEAR(exp10f(x)) NEAR(fdividef(x, 3))
  NEAR(__sinf(x)) NEAR(__expf(x)) NEAR(__logf(x)) NEAR(__powf(x, 2.5f)) NEAR(__fdividef(x, 3))
  sincosf(x, &s, &c);
  NEAR(s - c)
  sincospif(x, &s, &c);
  NEAR(s - c)
  SEE((double)(isnan(x) + 2 * !!isfinite(d) + 4 * !!signbit(-x)))
}
