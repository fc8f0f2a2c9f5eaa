// What nvcc has and clang's wrappers lack.
#pragma once

// Qualifiers that clang would ignore. The link turns these marks into PTX's directives.
#undef __constant__
#undef __managed__
#undef __maxnreg__
#undef __block_size__
#undef __inline_hint__
#undef __nv_pure__
#ifdef __CUDA_ARCH__ // clang takes any const variable for one of these
#define __constant__ __attribute__((constant, annotate("ptxtool.constant")))
#else
#define __constant__ __attribute__((constant))
#endif
#define __managed__ __attribute__((device, section("ptxtool.managed"))) // which a declaration keeps
#define __maxnreg__(count) __attribute__((annotate("ptxtool.maxnreg", int(count))))
#define __block_size__(...) _Pragma("GCC error \"only nvcc knows __block_size__\"")
#define __inline_hint__
#define __nv_pure__ __attribute__((pure))

// To clang a lambda for the device is a lambda like any other.
#define __nv_is_extended_device_lambda_closure_type(type) false
#define __nv_is_extended_host_device_lambda_closure_type(type) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(type) false

#define __PTX_INLINE __inline__ __attribute__((device, always_inline, nodebug))

static __PTX_INLINE long clock() { return clock64(); }
static __PTX_INLINE double nan(const char *tag) { return __nv_nan((const signed char *)tag); }
static __PTX_INLINE float nanf(const char *tag) { return __nv_nanf((const signed char *)tag); }

// The wrappers have these for kernels only. A template gives way to them, to a program's own, and
// to std::min.
#define __PTX_EXTREME(name, wins)                                                                \
  template <class __A, class __B, class... __None, class __T = decltype(__A() * __B()),          \
            char (*)[__is_class(__A) || __is_class(__B) || sizeof...(__None) ? -1 : 1] = nullptr> \
  static inline __host__ __device__ __T name(__A a, __B b, __None...) {                          \
    return a != a || __T(b) wins __T(a) ? __T(b) : __T(a);                                       \
  }
__PTX_EXTREME(min, <)
__PTX_EXTREME(max, >)
#undef __PTX_EXTREME

// These get the widest scope, which is the default. nvcc's other atomic built-ins are left to it.
enum { __NV_ATOMIC_RELAXED, __NV_ATOMIC_CONSUME, __NV_ATOMIC_ACQUIRE, __NV_ATOMIC_RELEASE, __NV_ATOMIC_ACQ_REL, __NV_ATOMIC_SEQ_CST };
enum { __NV_THREAD_SCOPE_THREAD, __NV_THREAD_SCOPE_BLOCK, __NV_THREAD_SCOPE_CLUSTER, __NV_THREAD_SCOPE_DEVICE, __NV_THREAD_SCOPE_SYSTEM };
#define __nv_atomic_load(address, result, order, ...) __atomic_load(address, result, order)
#define __nv_atomic_load_n(address, order, ...) __atomic_load_n(address, order)
#define __nv_atomic_store(address, value, order, ...) __atomic_store(address, value, order)
#define __nv_atomic_store_n(address, value, order, ...) __atomic_store_n(address, value, order)

// Loads and stores with a cache hint. The rest of NVIDIA's header is what the wrappers do have.
#undef __SM_32_INTRINSICS_HPP__
#define __ldg __ptx_nvidias_ldg
#define __funnelshift_l __ptx_nvidias_funnelshift_l
#define __funnelshift_lc __ptx_nvidias_funnelshift_lc
#define __funnelshift_r __ptx_nvidias_funnelshift_r
#define __funnelshift_rc __ptx_nvidias_funnelshift_rc
#include <sm_32_intrinsics.hpp>
#undef __ldg
#undef __funnelshift_l
#undef __funnelshift_lc
#undef __funnelshift_r
#undef __funnelshift_rc

// NVIDIA's headers call these, and nvcc has them built in.
extern "C" {
__PTX_INLINE unsigned short __nv_bswap16_impl(unsigned short x) { return __builtin_bswap16(x); }
__PTX_INLINE unsigned __nv_bswap32_impl(unsigned x) { return __builtin_bswap32(x); }
__PTX_INLINE unsigned long long __nv_bswap64_impl(unsigned long long x) {
  return __builtin_bswap64(x);
}

#define __PTX_DOT(T, name, instruction)                                    \
  __PTX_INLINE T __nv_##name##_impl(T a, T b, T sum) {                     \
    asm(instruction " %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));      \
    return sum;                                                            \
  }
#define __PTX_DOTS(name, instruction)                \
  __PTX_DOT(int, name##_s_s, instruction ".s32.s32") \
  __PTX_DOT(unsigned, name##_u_u, instruction ".u32.u32")
__PTX_DOTS(idp4a, "dp4a")
__PTX_DOTS(idp2a_lo, "dp2a.lo")
__PTX_DOTS(idp2a_hi, "dp2a.hi")
#undef __PTX_DOTS
#undef __PTX_DOT

__PTX_INLINE unsigned __nv_isGridConstant_impl(const void *p) {
  unsigned is;
  asm("{ .reg .pred p; isspacep.param p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(is) : "l"(p));
  return is;
}
__PTX_INLINE size_t __nv_cvta_generic_to_param_impl(const void *p) {
  size_t offset;
  asm("cvta.to.param.u64 %0, %1;" : "=l"(offset) : "l"(p));
  return offset;
}
__PTX_INLINE void *__nv_cvta_param_to_generic_impl(size_t offset) {
  void *p;
  asm("cvta.param.u64 %0, %1;" : "=l"(p) : "l"(offset));
  return p;
}
}

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 750
static __PTX_INLINE float __tanhf(float x) {
  asm("tanh.approx.f32 %0, %0;" : "+f"(x));
  return x;
}
#else
static __PTX_INLINE float __tanhf(float x) { return __nv_tanhf(x); }
#endif

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
static __PTX_INLINE int __reduce_add_sync(unsigned mask, int value) {
  return __reduce_add_sync(mask, (unsigned)value);
}
#endif

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 1000
#define __PTX_PAIRS(rounding)                                                           \
  static __PTX_INLINE float2 __fadd2_##rounding(float2 a, float2 b) {                   \
    return {__fadd_##rounding(a.x, b.x), __fadd_##rounding(a.y, b.y)};                  \
  }                                                                                     \
  static __PTX_INLINE float2 __fmul2_##rounding(float2 a, float2 b) {                   \
    return {__fmul_##rounding(a.x, b.x), __fmul_##rounding(a.y, b.y)};                  \
  }                                                                                     \
  static __PTX_INLINE float2 __ffma2_##rounding(float2 a, float2 b, float2 c) {         \
    return {__fmaf_##rounding(a.x, b.x, c.x), __fmaf_##rounding(a.y, b.y, c.y)};        \
  }
__PTX_PAIRS(rn) __PTX_PAIRS(rz) __PTX_PAIRS(ru) __PTX_PAIRS(rd)
#undef __PTX_PAIRS
#endif

#undef __PTX_INLINE
