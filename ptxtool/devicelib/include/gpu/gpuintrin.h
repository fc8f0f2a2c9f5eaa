/* The names of clang's <gpuintrin.h>. Zig's clang ships without that header, and clang 22's own
 * cuts the values of a scan to 32-bit integers, so every compiler gets this one. */
#ifndef __GPUINTRIN_H
#define __GPUINTRIN_H

#include <stdint.h>

#ifdef __CUDA__
#define __GPU_FN __attribute__((device, always_inline)) static __inline__
#else
#define __GPU_FN __attribute__((always_inline)) static __inline__
#endif
#ifdef __cplusplus
#define __GPU_BOOL bool
#else
#define __GPU_BOOL _Bool
#endif

#define __gpu_generic __attribute__((address_space(0)))
#define __gpu_global __attribute__((address_space(1)))
#define __gpu_local __attribute__((address_space(3)))
#define __gpu_constant __attribute__((address_space(4)))
#define __gpu_private __attribute__((address_space(5)))
#define __gpu_kernel __attribute__((nvptx_kernel, visibility("protected")))

#define __GPU_X_DIM 0
#define __GPU_Y_DIM 1
#define __GPU_Z_DIM 2

/* Where this thread is: NAME_x(), NAME_y(), NAME_z() and NAME(dimension). */
#define __GPU_INDEX(name, reg)                                                  \
  __GPU_FN uint32_t name##_x(void) { return __nvvm_read_ptx_sreg_##reg##_x(); } \
  __GPU_FN uint32_t name##_y(void) { return __nvvm_read_ptx_sreg_##reg##_y(); } \
  __GPU_FN uint32_t name##_z(void) { return __nvvm_read_ptx_sreg_##reg##_z(); } \
  __GPU_FN uint32_t name(int __dim) {                                           \
    return __dim == 0 ? name##_x() : __dim == 1 ? name##_y() : name##_z();      \
  }
__GPU_INDEX(__gpu_num_blocks, nctaid)
__GPU_INDEX(__gpu_block_id, ctaid)
__GPU_INDEX(__gpu_num_threads, ntid)
__GPU_INDEX(__gpu_thread_id, tid)

__GPU_FN uint32_t __gpu_num_lanes(void) { return 32; }
__GPU_FN uint32_t __gpu_lane_id(void) { return __nvvm_read_ptx_sreg_laneid(); }
__GPU_FN uint64_t __gpu_lane_mask(void) { return __nvvm_activemask(); }
__GPU_FN uint64_t __gpu_first_lane_id(uint64_t __lanes) { return __builtin_ffsll(__lanes) - 1; }
__GPU_FN __GPU_BOOL __gpu_is_first_in_lane(uint64_t __lanes) {
  return __gpu_lane_id() == __gpu_first_lane_id(__lanes);
}

__GPU_FN void __gpu_sync_threads(void) { __syncthreads(); }
__GPU_FN void __gpu_sync_lane(uint64_t __lanes) { __nvvm_bar_warp_sync((uint32_t)__lanes); }
__GPU_FN uint64_t __gpu_ballot(uint64_t __lanes, __GPU_BOOL __x) {
  return __nvvm_vote_ballot_sync((uint32_t)__lanes, __x);
}

/* The value that lane __from holds, or zero if that lane is not among __lanes. */
__GPU_FN uint32_t __gpu_shuffle_idx_u32(uint64_t __lanes, uint32_t __from, uint32_t __x,
                                        uint32_t __width) {
  uint32_t __segment = (32 - __width) << 8 | 31;
  uint32_t __got = __nvvm_shfl_sync_idx_i32((uint32_t)__lanes, __x, __from, __segment);
  return __lanes >> __from & 1 ? __got : 0;
}
__GPU_FN uint64_t __gpu_shuffle_idx_u64(uint64_t __lanes, uint32_t __from, uint64_t __x,
                                        uint32_t __width) {
  uint64_t __high = __gpu_shuffle_idx_u32(__lanes, __from, (uint32_t)(__x >> 32), __width);
  return __high << 32 | __gpu_shuffle_idx_u32(__lanes, __from, (uint32_t)__x, __width);
}
#define __GPU_SHUFFLE_AS_BITS(type, bits)                                                        \
  __GPU_FN type __gpu_shuffle_idx_f##bits(uint64_t __lanes, uint32_t __from, type __x,           \
                                          uint32_t __width) {                                    \
    uint##bits##_t __raw = __builtin_bit_cast(uint##bits##_t, __x);                              \
    return __builtin_bit_cast(type, __gpu_shuffle_idx_u##bits(__lanes, __from, __raw, __width)); \
  }
__GPU_SHUFFLE_AS_BITS(float, 32)
__GPU_SHUFFLE_AS_BITS(double, 64)

/* A scan is the sum up to and including this lane. Only a full warp can do it in five steps. */
#define __GPU_ACROSS_LANES(type, suffix)                                                     \
  __GPU_FN type __gpu_read_first_lane_##suffix(uint64_t __lanes, type __x) {                 \
    return __gpu_shuffle_idx_##suffix(__lanes, __gpu_first_lane_id(__lanes), __x, 32);       \
  }                                                                                          \
  __GPU_FN type __gpu_lane_scan_##suffix(uint64_t __lanes, type __x) {                       \
    uint32_t __self = __gpu_lane_id(), __step, __rest;                                       \
    type __sum = 0;                                                                          \
    if ((uint32_t)__lanes == 0xffffffff) {                                                   \
      for (__step = 1; __step < 32; __step *= 2) {                                           \
        type __below = __gpu_shuffle_idx_##suffix(__lanes, (__self - __step) & 31, __x, 32); \
        if (__self >= __step) __x += __below;                                                \
      }                                                                                      \
      return __x;                                                                            \
    }                                                                                        \
    for (__rest = (uint32_t)__lanes; __rest; __rest &= __rest - 1) {                         \
      type __theirs = __gpu_read_lane(suffix, __lanes, __builtin_ctz(__rest), __x);          \
      if ((uint32_t)__builtin_ctz(__rest) <= __self) __sum += __theirs;                      \
    }                                                                                        \
    return __sum;                                                                            \
  }                                                                                          \
  __GPU_FN type __gpu_lane_sum_##suffix(uint64_t __lanes, type __x) {                        \
    uint32_t __last = 31 - __builtin_clz((uint32_t)__lanes);                                 \
    return __gpu_read_lane(suffix, __lanes, __last, __gpu_lane_scan_##suffix(__lanes, __x)); \
  }
#define __gpu_read_lane(suffix, lanes, from, x) __gpu_shuffle_idx_##suffix(lanes, from, x, 32)
__GPU_ACROSS_LANES(uint32_t, u32)
__GPU_ACROSS_LANES(uint64_t, u64)
__GPU_ACROSS_LANES(float, f32)
__GPU_ACROSS_LANES(double, f64)

/* match.sync needs sm_70. Without it, the lanes take turns to show their value. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
#define __GPU_MATCH_ANY(bits) return __nvvm_match_any_sync_i##bits((uint32_t)__lanes, __x);
#else
#define __GPU_MATCH_ANY(bits)                                                 \
  uint32_t __same = 0, __rest;                                                \
  for (__rest = (uint32_t)__lanes; __rest; __rest &= __rest - 1)              \
    if (__gpu_read_lane(u##bits, __lanes, __builtin_ctz(__rest), __x) == __x) \
      __same |= __rest & -__rest;                                             \
  return __same;
#endif
#define __GPU_MATCH(bits)                                                           \
  __GPU_FN uint64_t __gpu_match_any_u##bits(uint64_t __lanes, uint##bits##_t __x) { \
    __GPU_MATCH_ANY(bits)                                                           \
  }                                                                                 \
  __GPU_FN uint64_t __gpu_match_all_u##bits(uint64_t __lanes, uint##bits##_t __x) { \
    __GPU_BOOL __differs = __gpu_read_first_lane_u##bits(__lanes, __x) != __x;      \
    return __gpu_ballot(__lanes, __differs) ? 0 : __lanes;                          \
  }
__GPU_MATCH(32)
__GPU_MATCH(64)

__GPU_FN __GPU_BOOL __gpu_is_ptr_local(void *__p) { return __nvvm_isspacep_shared(__p); }
__GPU_FN __GPU_BOOL __gpu_is_ptr_private(void *__p) { return __nvvm_isspacep_local(__p); }

__attribute__((noreturn)) __GPU_FN void __gpu_exit(void) { __nvvm_exit(); }
__GPU_FN void __gpu_thread_suspend(void) {
  if (__nvvm_reflect("__CUDA_ARCH") >= 700) __asm__ __volatile__("nanosleep.u32 64;" ::: "memory");
}

#undef __GPU_FN
#undef __GPU_BOOL
#undef __GPU_INDEX
#undef __GPU_SHUFFLE_AS_BITS
#undef __GPU_ACROSS_LANES
#undef __GPU_MATCH_ANY
#undef __GPU_MATCH
#undef __gpu_read_lane

#endif
