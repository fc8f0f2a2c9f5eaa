#include "signal_math.h"

__device__ float total;

extern "C" __global__ void add_squares(const float *samples, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&total, samples[i] * samples[i]);
}

float energy(const float *samples, int n) {
  float sum = 0;
  cudaMemcpyToSymbol(total, &sum, sizeof sum);
  add_squares<<<(n + 127) / 128, 128>>>(samples, n);
  cudaMemcpyFromSymbol(&sum, total, sizeof sum);
  return sum;
}
