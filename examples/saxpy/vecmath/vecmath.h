#pragma once

#ifdef __CUDA__
#define VECMATH_API extern "C" __device__
#else
#define VECMATH_API
#endif

/* a * x + y, rounded once. */
VECMATH_API float axpy(float a, float x, float y);

/* The sum of the values of a warp's 32 threads, in each of them. */
VECMATH_API float warp_sum(float value);
