#pragma once

#ifdef __CUDACC__
__device__ float clip(float sample, float limit);
#endif

// The sum of the squares of n samples in the GPU's memory.
float energy(const float *samples, int n);
