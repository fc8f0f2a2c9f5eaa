#include "amplify.h"

#include "signal_math.h"

// The host changes it, so the link must not take it for the constant that it seems to be.
__constant__ float gain = 1;

extern "C" __global__ void apply_gain(float *samples, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) samples[i] = clip(samples[i] * gain, 1);
}

void amplify(float *samples, int n, float factor) {
  cudaMemcpyToSymbol(gain, &factor, sizeof factor);
  apply_gain<<<(n + 127) / 128, 128>>>(samples, n);
}
