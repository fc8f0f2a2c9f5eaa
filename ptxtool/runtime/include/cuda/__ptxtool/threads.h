// Thread indices, barriers, fences, clocks and address spaces.
#pragma once

// Reading .x reads the special register. The variable itself holds nothing.
#define __PTX_AXIS(axis, reg)                              \
  __declspec(property(get = __read_##axis)) unsigned axis; \
  __PTX_INLINE unsigned __read_##axis() { return __nvvm_read_ptx_sreg_##reg##_##axis(); }
#define __PTX_INDEX(name, reg)                                  \
  struct __ptx_##name {                                         \
    __PTX_AXIS(x, reg) __PTX_AXIS(y, reg) __PTX_AXIS(z, reg)    \
    __PTX_ANYWHERE operator uint3() const { return {x, y, z}; } \
    __PTX_ANYWHERE operator dim3() const { return {x, y, z}; }  \
  };                                                            \
  __attribute__((nodebug)) static constexpr __ptx_##name name = {};
#pragma push_macro("__PTX_ANYWHERE")
#undef __PTX_ANYWHERE
#define __PTX_ANYWHERE __attribute__((device, always_inline, nodebug))
__PTX_INDEX(threadIdx, tid)
__PTX_INDEX(blockIdx, ctaid)
__PTX_INDEX(blockDim, ntid)
__PTX_INDEX(gridDim, nctaid)
#pragma pop_macro("__PTX_ANYWHERE")
#undef __PTX_INDEX
#undef __PTX_AXIS

__attribute__((nodebug)) static constexpr int warpSize = 32;

// __syncthreads() is one of clang's builtins.
__PTX_INLINE int __syncthreads_count(int vote) { return __nvvm_bar0_popc(vote); }
__PTX_INLINE int __syncthreads_and(int vote) { return __nvvm_bar0_and(vote); }
__PTX_INLINE int __syncthreads_or(int vote) { return __nvvm_bar0_or(vote); }

__PTX_INLINE void __threadfence_block() { __nvvm_membar_cta(); }
__PTX_INLINE void __threadfence() { __nvvm_membar_gl(); }
__PTX_INLINE void __threadfence_system() { __nvvm_membar_sys(); }

__PTX_INLINE long clock() { return (unsigned)__nvvm_read_ptx_sreg_clock(); }
__PTX_INLINE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
__PTX_INLINE void __nanosleep(unsigned ns) { asm volatile("nanosleep.u32 %0;" ::"r"(ns)); }

__attribute__((noreturn)) __PTX_INLINE void __trap() { __builtin_trap(); }
__PTX_INLINE void __brkpt() { __builtin_debugtrap(); }

#define __PTX_SPACE(Name, name, test, number)                                           \
  __PTX_INLINE unsigned __is##Name(const void *p) { return __nvvm_isspacep_##test(p); } \
  __PTX_INLINE __SIZE_TYPE__ __cvta_generic_to_##name(const void *p) {                  \
    return (__SIZE_TYPE__)(const void __attribute__((address_space(number))) *)p;       \
  }                                                                                     \
  __PTX_INLINE void *__cvta_##name##_to_generic(__SIZE_TYPE__ offset) {                 \
    return (void *)(void __attribute__((address_space(number))) *)offset;               \
  }
__PTX_SPACE(Global, global, global, 1)
__PTX_SPACE(Shared, shared, shared, 3)
__PTX_SPACE(Constant, constant, const, 4)
__PTX_SPACE(Local, local, local, 5)
#undef __PTX_SPACE

// A load through the read-only cache, in the widest pieces that the type's alignment allows.
#define __PTX_LDG(suffix, Piece) \
  __PTX_INLINE Piece __ptx_ldg(const Piece *p) { return __nvvm_ldg_##suffix(p); }
template <int> struct __ptx_piece;
template <> struct __ptx_piece<1> { typedef unsigned char type; };
template <> struct __ptx_piece<2> { typedef unsigned short type; };
template <> struct __ptx_piece<4> { typedef unsigned type; };
template <> struct __ptx_piece<8> { typedef unsigned long long type; };
template <> struct __ptx_piece<16> { typedef unsigned type __attribute__((ext_vector_type(4))); };
__PTX_LDG(uc, __ptx_piece<1>::type)
__PTX_LDG(us, __ptx_piece<2>::type)
__PTX_LDG(ui, __ptx_piece<4>::type)
__PTX_LDG(ull, __ptx_piece<8>::type)
__PTX_LDG(ui4, __ptx_piece<16>::type)
#undef __PTX_LDG

template <class T> __PTX_INLINE T __ldg(const T *p) {
  typedef typename __ptx_piece<(alignof(T) < 16 ? alignof(T) : 16)>::type Piece;
  struct { Piece at[sizeof(T) / sizeof(Piece)]; } pieces;
  for (unsigned i = 0; i < sizeof(T) / sizeof(Piece); i++)
    pieces.at[i] = __ptx_ldg((const Piece *)p + i);
  return __builtin_bit_cast(T, pieces);
}
