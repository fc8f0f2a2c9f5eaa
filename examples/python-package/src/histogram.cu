// Each block counts into shared memory first, and adds its counts to the result at the end.
extern "C" __global__ void histogram(int n, const unsigned char *data, unsigned *counts) {
  __shared__ unsigned partial[256];
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) partial[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&partial[data[i]], 1u);
  __syncthreads();
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) atomicAdd(&counts[bin], partial[bin]);
}
