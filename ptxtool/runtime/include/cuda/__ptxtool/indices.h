// threadIdx and its kin. The wrappers' cannot be copied, as in `auto index = threadIdx`.
#pragma once
#define __CUDA_BUILTIN_VARS_H

struct dim3;
struct uint3;

// Reading .x reads the special register; the variable holds nothing. The wrappers define the
// conversions.
#define __PTX_AXIS(axis, reg)                                                  \
  __declspec(property(get = __read_##axis)) unsigned axis;                     \
  static __attribute__((device, always_inline, nodebug)) unsigned __read_##axis() { \
    return __nvvm_read_ptx_sreg_##reg##_##axis();                              \
  }
#define __PTX_INDEX(name, reg)                               \
  struct __cuda_builtin_##name##_t {                         \
    __PTX_AXIS(x, reg) __PTX_AXIS(y, reg) __PTX_AXIS(z, reg) \
    __attribute__((device)) operator dim3() const;           \
    __attribute__((device)) operator uint3() const;          \
  };                                                         \
  __attribute__((nodebug)) static constexpr __cuda_builtin_##name##_t name = {};
__PTX_INDEX(threadIdx, tid)
__PTX_INDEX(blockIdx, ctaid)
__PTX_INDEX(blockDim, ntid)
__PTX_INDEX(gridDim, nctaid)
#undef __PTX_INDEX
#undef __PTX_AXIS

__attribute__((nodebug)) static constexpr int warpSize = 32;
