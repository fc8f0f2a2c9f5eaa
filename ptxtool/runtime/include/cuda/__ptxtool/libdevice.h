// Macros that declare a function of libdevice, __nv_NAME, and give it CUDA's name.
#pragma once

#define __PTX_WRAP(R, name, target, parameters, arguments) \
  extern "C" __device__ R __nv_##target parameters;        \
  __PTX_INLINE R name parameters { return __nv_##target arguments; }

#define __PTX_WRAP1(R, name, target, T) __PTX_WRAP(R, name, target, (T a), (a))
#define __PTX_WRAP2(R, name, target, T) __PTX_WRAP(R, name, target, (T a, T b), (a, b))
#define __PTX_WRAP3(R, name, target, T) __PTX_WRAP(R, name, target, (T a, T b, T c), (a, b, c))
#define __PTX_WRAP4(R, name, target, T) \
  __PTX_WRAP(R, name, target, (T a, T b, T c, T d), (a, b, c, d))
