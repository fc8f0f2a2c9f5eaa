// A project that was written for nvcc asks for it by this macro. NVIDIA's libraries have to see clang,
// so they look first.
#pragma once
#pragma clang system_header
#if __has_include(<cuda/std/__cccl/compiler.h>)
#include <cuda/std/__cccl/compiler.h>
#endif
#if __has_include(<nv/target>)
#include <nv/target>
#endif
#define __NVCC__ 1
