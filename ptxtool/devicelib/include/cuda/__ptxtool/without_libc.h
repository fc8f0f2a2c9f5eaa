// The parts of clang's wrappers and NVIDIA's headers that need no C or C++ library.
#pragma once

#define __CUDACC__
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#define _ALLOW_UNSUPPORTED_LIBCPP // or they would look for one
#define CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
#define __CUDA_DEVICE_RUNTIME_API_H__
#define __CUDA_RUNTIME_H__
#define __DEVICE_LAUNCH_PARAMETERS_H__
#define __DEVICE_FUNCTIONS_H__
typedef unsigned cuuint32_t;

#include <cuda_runtime_api.h>
#include <vector_functions.h>

#include <__clang_cuda_libdevice_declares.h>
#include <__clang_cuda_device_functions.h>
#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#include <__clang_cuda_math.h>
#undef HUGE_VAL
#undef HUGE_VALF

#include <device_atomic_functions.h>
#include <sm_20_atomic_functions.hpp>
#include <sm_20_intrinsics.hpp>
#include <sm_32_atomic_functions.hpp>
#include <sm_60_atomic_functions.hpp>
#include <sm_61_intrinsics.hpp>
#include <__clang_cuda_intrinsics.h>
#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__

extern "C" __device__ int printf(const char *, ...);
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void * = 0);

#define __PTX_SINGLE(name) static __device__ inline float name(float x) { return name##f(x); }
__PTX_SINGLE(rsqrt) __PTX_SINGLE(rcbrt) __PTX_SINGLE(sinpi) __PTX_SINGLE(cospi)
__PTX_SINGLE(erfinv) __PTX_SINGLE(erfcinv) __PTX_SINGLE(erfcx) __PTX_SINGLE(normcdf)
__PTX_SINGLE(normcdfinv) __PTX_SINGLE(cyl_bessel_i0) __PTX_SINGLE(cyl_bessel_i1)
#undef __PTX_SINGLE
