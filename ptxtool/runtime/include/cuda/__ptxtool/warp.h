// Votes, shuffles, matches and reductions within a warp.
#pragma once

__PTX_INLINE unsigned __activemask() { return __nvvm_activemask(); }
__PTX_INLINE void __syncwarp(unsigned mask = 0xffffffff) { __nvvm_bar_warp_sync(mask); }
__PTX_INLINE int __all_sync(unsigned mask, int vote) { return __nvvm_vote_all_sync(mask, vote); }
__PTX_INLINE int __any_sync(unsigned mask, int vote) { return __nvvm_vote_any_sync(mask, vote); }
__PTX_INLINE int __uni_sync(unsigned mask, int vote) { return __nvvm_vote_uni_sync(mask, vote); }
__PTX_INLINE unsigned __ballot_sync(unsigned mask, int vote) {
  return __nvvm_vote_ballot_sync(mask, vote);
}

// Overloads rather than templates, so that a short or a bool is promoted as it is under nvcc.
#define __PTX_FOR_WORDS(each, ...) \
  each(int, __VA_ARGS__) each(unsigned, __VA_ARGS__) each(float, __VA_ARGS__)
#define __PTX_FOR_DOUBLE_WORDS(each, ...)                                               \
  each(long, __VA_ARGS__) each(unsigned long, __VA_ARGS__) each(long long, __VA_ARGS__) \
  each(unsigned long long, __VA_ARGS__) each(double, __VA_ARGS__)

#define __PTX_SHUFFLE_WORD(T, name, Lane, mode, clamp)                                      \
  __PTX_INLINE T name(unsigned mask, T value, Lane lane, int width = 32) {                  \
    int bits = __builtin_bit_cast(int, value), segment = (32 - width) << 8 | clamp;         \
    return __builtin_bit_cast(T, __nvvm_shfl_sync_##mode##_i32(mask, bits, lane, segment)); \
  }
#define __PTX_SHUFFLE_DOUBLE_WORD(T, name, Lane)                           \
  __PTX_INLINE T name(unsigned mask, T value, Lane lane, int width = 32) { \
    int2 halves = __builtin_bit_cast(int2, value);                         \
    halves.x = name(mask, halves.x, lane, width);                          \
    halves.y = name(mask, halves.y, lane, width);                          \
    return __builtin_bit_cast(T, halves);                                  \
  }
#define __PTX_SHUFFLE(name, Lane, mode, clamp)                 \
  __PTX_FOR_WORDS(__PTX_SHUFFLE_WORD, name, Lane, mode, clamp) \
  __PTX_FOR_DOUBLE_WORDS(__PTX_SHUFFLE_DOUBLE_WORD, name, Lane)
__PTX_SHUFFLE(__shfl_sync, int, idx, 31)
__PTX_SHUFFLE(__shfl_up_sync, unsigned, up, 0)
__PTX_SHUFFLE(__shfl_down_sync, unsigned, down, 31)
__PTX_SHUFFLE(__shfl_xor_sync, int, bfly, 31)

#if __CUDA_ARCH__ >= 700
#define __PTX_MATCH(T, Bits, suffix)                                                       \
  __PTX_INLINE unsigned __match_any_sync(unsigned mask, T value) {                         \
    return __nvvm_match_any_sync_##suffix(mask, __builtin_bit_cast(Bits, value));          \
  }                                                                                        \
  __PTX_INLINE unsigned __match_all_sync(unsigned mask, T value, int *same) {              \
    return __nvvm_match_all_sync_##suffix##p(mask, __builtin_bit_cast(Bits, value), same); \
  }
__PTX_FOR_WORDS(__PTX_MATCH, unsigned, i32)
__PTX_FOR_DOUBLE_WORDS(__PTX_MATCH, long long, i64)
#endif

#if __CUDA_ARCH__ >= 800
#define __PTX_REDUCE(T, name, op)                                 \
  __PTX_INLINE T __reduce_##name##_sync(unsigned mask, T value) { \
    return __nvvm_redux_sync_##op(value, mask);                   \
  }
__PTX_REDUCE(int, add, add)
__PTX_REDUCE(int, min, min)
__PTX_REDUCE(int, max, max)
__PTX_REDUCE(unsigned, add, add)
__PTX_REDUCE(unsigned, min, umin)
__PTX_REDUCE(unsigned, max, umax)
__PTX_REDUCE(unsigned, and, and)
__PTX_REDUCE(unsigned, or, or)
__PTX_REDUCE(unsigned, xor, xor)
#endif

#undef __PTX_FOR_WORDS
#undef __PTX_FOR_DOUBLE_WORDS
#undef __PTX_SHUFFLE_WORD
#undef __PTX_SHUFFLE_DOUBLE_WORD
#undef __PTX_SHUFFLE
#undef __PTX_MATCH
#undef __PTX_REDUCE
