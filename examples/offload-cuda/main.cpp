#include <cuda_runtime.h>

#include <cstdio>

#include "amplify.h"
#include "signal_math.h"

int main() {
  const float recording[] = {0.125f, -0.25f, 0.5f, -1};
  const int n = sizeof recording / sizeof *recording;
  float *samples;
  if (cudaError_t error = cudaMalloc(&samples, sizeof recording)) {
    std::fprintf(stderr, "no GPU to run on: %s\n", cudaGetErrorString(error));
    return 1;
  }
  cudaMemcpy(samples, recording, sizeof recording, cudaMemcpyHostToDevice);
  amplify(samples, n, 4);
  const float found = energy(samples, n), expected = 0.5f * 0.5f + 1 + 1 + 1;
  std::printf("energy: %g\n", found);
  cudaFree(samples);
  return cudaGetLastError() != cudaSuccess || found != expected;
}
