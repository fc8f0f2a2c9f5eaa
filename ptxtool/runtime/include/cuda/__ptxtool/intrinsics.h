// CUDA's intrinsics: bit tricks, conversions, and fast or explicitly rounded arithmetic.
#pragma once
#include "libdevice.h"

__PTX_INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
__PTX_INLINE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__PTX_INLINE int __clz(int x) { return __builtin_clzg((unsigned)x, 32); }
__PTX_INLINE int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
__PTX_INLINE int __ffs(int x) { return __builtin_ffs(x); }
__PTX_INLINE int __ffsll(long long x) { return __builtin_ffsll(x); }
__PTX_INLINE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__PTX_INLINE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

__PTX_INLINE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) {
  return ((unsigned long long)high << 32 | low) << (by < 32 ? by : 32) >> 32;
}
__PTX_INLINE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) {
  return ((unsigned long long)high << 32 | low) >> (by < 32 ? by : 32);
}
__PTX_INLINE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
  return __builtin_elementwise_fshl(high, low, by);
}
__PTX_INLINE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
  return __builtin_elementwise_fshr(high, low, by);
}

#if __CUDA_ARCH__ >= 610
#define __PTX_DOT(T, Bytes, types)                                          \
  __PTX_INLINE T __dp4a(T a, T b, T sum) {                                  \
    asm("dp4a." types " %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));     \
    return sum;                                                             \
  }                                                                         \
  __PTX_INLINE T __dp4a(Bytes a, Bytes b, T sum) {                          \
    return __dp4a(__builtin_bit_cast(T, a), __builtin_bit_cast(T, b), sum); \
  }
__PTX_DOT(int, char4, "s32.s32")
__PTX_DOT(unsigned, uchar4, "u32.u32")
#undef __PTX_DOT
#endif

#define __PTX_SAME(arity, R, name, T) __PTX_WRAP##arity(R, __##name, name, T)
__PTX_SAME(3, unsigned, byte_perm, unsigned)
__PTX_SAME(2, int, mul24, int)
__PTX_SAME(2, unsigned, umul24, unsigned)
__PTX_SAME(2, int, mulhi, int)
__PTX_SAME(2, unsigned, umulhi, unsigned)
__PTX_SAME(2, long long, mul64hi, long long)
__PTX_SAME(2, unsigned long long, umul64hi, unsigned long long)
__PTX_SAME(2, int, hadd, int)
__PTX_SAME(2, int, rhadd, int)
__PTX_SAME(2, unsigned, uhadd, unsigned)
__PTX_SAME(2, unsigned, urhadd, unsigned)
__PTX_WRAP(unsigned, __sad, sad, (int a, int b, unsigned sum), (a, b, sum))
__PTX_SAME(3, unsigned, usad, unsigned)

#define __PTX_REINTERPRET(To, name, From) \
  __PTX_INLINE To name(From x) { return __builtin_bit_cast(To, x); }
__PTX_REINTERPRET(int, __float_as_int, float)
__PTX_REINTERPRET(unsigned, __float_as_uint, float)
__PTX_REINTERPRET(float, __int_as_float, int)
__PTX_REINTERPRET(float, __uint_as_float, unsigned)
__PTX_REINTERPRET(long long, __double_as_longlong, double)
__PTX_REINTERPRET(double, __longlong_as_double, long long)
__PTX_SAME(1, int, double2hiint, double)
__PTX_SAME(1, int, double2loint, double)
__PTX_SAME(2, double, hiloint2double, int)
__PTX_SAME(1, double, int2double_rn, int)
__PTX_SAME(1, double, uint2double_rn, unsigned)

#define __PTX_ROUNDED(arity, R, name, T)                                \
  __PTX_SAME(arity, R, name##_rn, T) __PTX_SAME(arity, R, name##_rz, T) \
  __PTX_SAME(arity, R, name##_ru, T) __PTX_SAME(arity, R, name##_rd, T)
#define __PTX_ARITHMETIC(T, letter)                                                       \
  __PTX_ROUNDED(2, T, letter##add, T) __PTX_ROUNDED(2, T, letter##sub, T)                 \
  __PTX_ROUNDED(2, T, letter##mul, T) __PTX_ROUNDED(2, T, letter##div, T)                 \
  __PTX_ROUNDED(1, T, letter##rcp, T) __PTX_ROUNDED(1, T, letter##sqrt, T)                \
  __PTX_ROUNDED(1, int, T##2int, T) __PTX_ROUNDED(1, unsigned, T##2uint, T)               \
  __PTX_ROUNDED(1, long long, T##2ll, T) __PTX_ROUNDED(1, unsigned long long, T##2ull, T) \
  __PTX_ROUNDED(1, T, ll2##T, long long) __PTX_ROUNDED(1, T, ull2##T, unsigned long long)
__PTX_ARITHMETIC(float, f)
__PTX_ARITHMETIC(double, d)
__PTX_ROUNDED(3, float, fmaf, float)
__PTX_ROUNDED(3, double, fma, double)
__PTX_ROUNDED(1, float, double2float, double)
__PTX_ROUNDED(1, float, int2float, int)
__PTX_ROUNDED(1, float, uint2float, unsigned)
__PTX_SAME(1, float, frsqrt_rn, float)
__PTX_SAME(1, float, saturatef, float)

#define __PTX_FAST(arity, name) __PTX_WRAP##arity(float, __##name, fast_##name, float)
__PTX_FAST(1, sinf)
__PTX_FAST(1, cosf)
__PTX_FAST(1, tanf)
__PTX_FAST(1, expf)
__PTX_FAST(1, exp10f)
__PTX_FAST(1, logf)
__PTX_FAST(1, log2f)
__PTX_FAST(1, log10f)
__PTX_FAST(2, powf)
__PTX_FAST(2, fdividef)
__PTX_WRAP(void, __sincosf, fast_sincosf, (float x, float *sin, float *cos), (x, sin, cos))

#undef __PTX_SAME
#undef __PTX_REINTERPRET
#undef __PTX_ROUNDED
#undef __PTX_ARITHMETIC
#undef __PTX_FAST
