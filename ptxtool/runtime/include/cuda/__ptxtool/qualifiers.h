// CUDA's keywords.
#pragma once

#define __CUDACC__ 1

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __grid_constant__ __attribute__((grid_constant))
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __cluster_dims__(...) __attribute__((cluster_dims(__VA_ARGS__)))

// The prelude's functions leave no symbol, and a debugger steps over them.
#define __PTX_INLINE static __inline__ __attribute__((device, always_inline, nodebug))
#define __PTX_ANYWHERE __attribute__((host, device, always_inline, nodebug))

// A toolkit on the include path would declare all of this again. These are its include guards.
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DEVICE_LAUNCH_PARAMETERS_H__
#define __VECTOR_TYPES_H__
#define __VECTOR_FUNCTIONS_H__
