// What every .cu file starts with: NVIDIA's headers through clang's wrappers, made to agree with nvcc.
// clang includes a header of this name by itself, unless it is given -nogpuinc.
#pragma once
#pragma clang system_header

#define _ALLOW_UNSUPPORTED_LIBCPP // CUDA 12 objects to libc++ as a host's library
#include "__ptxtool/indices.h"
#if __has_include(<__ptxtool_libc.h>) // an offload build has the host's library instead
#include <__ptxtool_libc.h>
#define __PTX_AS_ON_THE_HOST
#else
#define __PTX_AS_ON_THE_HOST __attribute__((nothrow))
#endif
#if __has_include(<climits>)
// Ahead of <cstdlib>, so that std:: has the same two. The wrappers would put others there, and
// under `using namespace std` every call would be ambiguous.
extern "C" __PTX_AS_ON_THE_HOST __attribute__((device, malloc)) void *malloc(__SIZE_TYPE__);
extern "C" __PTX_AS_ON_THE_HOST __attribute__((device)) void free(void *);
// And these ahead of the macros below.
#include <__clang_cuda_math_forward_declares.h>
#define __CUDACC__
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <stdlib.h>
#include <string.h>
#ifdef __CUDACC_EXTENDED_LAMBDA__
#include <functional>
#endif
#undef __CUDACC__
#define malloc(...) __ptx_wrappers_malloc(__VA_ARGS__)
#define free(...) __ptx_wrappers_free(__VA_ARGS__)
#endif

// The wrappers' versions of these differ from nvcc's, and missing.h has the right ones.
#define clock(...) __ptx_wrappers_clock(__VA_ARGS__) // 32 bits
#define __ldcg __ptx_wrappers_ldcg                   // these loads could move past a barrier
#define __ldcs __ptx_wrappers_ldcs
#define __ldcv __ptx_wrappers_ldcv
#define __stwt __ptx_wrappers_stwt

#include "../gpu/__ptxtool_builtins.h" // the link gives each atomic the scope in its wrapper's name
// What libraries would turn off for clang. See also ../cuda_quoted.
#define _CG_CLUSTER_INTRINSICS_AVAILABLE
#define CUTLASS_GRID_CONSTANT_SUPPORTED

// Declares the device's runtime API. Left defined, it would have Thrust launch from kernels.
#pragma push_macro("__CUDACC_RDC__")
#undef __CUDACC_RDC__
#define __CUDACC_RDC__
#if __has_include(<climits>)
#define CURAND_MTGP32_KERNEL_H // the wrappers include it, with threadIdx as a type of theirs
#include_next <__clang_cuda_runtime_wrapper.h>
#undef CURAND_MTGP32_KERNEL_H
#include <math.h> // as under nvcc, host code has isfinite and its kin without std::
#else
#include "__ptxtool/without_libc.h"
#endif
#pragma pop_macro("__CUDACC_RDC__")

#undef __PTX_AS_ON_THE_HOST
#undef malloc
#undef free
#undef clock
#undef __ldcg
#undef __ldcs
#undef __ldcv
#undef __stwt

#include "__ptxtool/missing.h"
