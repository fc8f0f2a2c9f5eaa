// What every .cu file starts with: the parts of the C library that nvcc also has in view, declared
// for kernels as well as for the host, then CUDA's own names.
#pragma once
#pragma clang system_header

#include "qualifiers.h"

// Kernels often declare printf themselves, as __device__, which cannot overload __host__ __device__.
// So it gets one declaration for each side, and the header's own goes by another name.
extern "C" int printf(const char *, ...);
extern "C" __device__ int printf(const char *, ...);
#define printf(...) __ptx_hidden_printf(__VA_ARGS__)

#pragma clang force_cuda_host_device begin
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <__new/placement_new_delete.h>
#pragma clang force_cuda_host_device end
#undef printf
#include <time.h>

// What the containers call from outside libc++'s own namespace.
namespace std {
[[noreturn]] __device__ void terminate() noexcept;
[[noreturn]] __device__ void __throw_bad_alloc();
[[noreturn]] __PTX_INLINE void __throw_bad_array_new_length() { __throw_bad_alloc(); }
}

#include "device.h"
