// threadIdx and its kin, with nvcc's types. The link turns each use into a read of the register.
#pragma once
#define __CUDA_BUILTIN_VARS_H

struct dim3;
struct uint3;

extern const __attribute__((device)) uint3 threadIdx __asm__("__ptxtool_tid");
extern const __attribute__((device)) uint3 blockIdx __asm__("__ptxtool_ctaid");
extern const __attribute__((device)) dim3 blockDim __asm__("__ptxtool_ntid");
extern const __attribute__((device)) dim3 gridDim __asm__("__ptxtool_nctaid");
__attribute__((nodebug)) static constexpr int warpSize = 32;

// The types that clang's wrappers would give them. The wrappers go on to define these members.
#define __PTX_UNUSED(name)                          \
  struct __cuda_builtin_##name##_t {                \
    unsigned x, y, z;                               \
    __attribute__((device)) operator dim3() const;  \
    __attribute__((device)) operator uint3() const; \
  };
__PTX_UNUSED(threadIdx) __PTX_UNUSED(blockIdx) __PTX_UNUSED(blockDim) __PTX_UNUSED(gridDim)
#undef __PTX_UNUSED
