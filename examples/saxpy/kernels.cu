#include "vecmath.h"

// y = a * x + y
extern "C" __global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = axpy(a, x[i], y[i]);
}

// Adds the values to *total. A block is a whole number of warps.
extern "C" __global__ void sum(int n, const float *values, float *total) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float part = warp_sum(i < n ? values[i] : 0.0f);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, part);
}
