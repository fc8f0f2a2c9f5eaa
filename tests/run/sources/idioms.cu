// Common code that looks like a race, and is not one. Each runs in 4 blocks of 64 threads.
#define KERNEL(name) extern "C" __global__ void name(const int *in, int *out)
#define OWN (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(same_value) {
  __shared__ int first;
  __shared__ bool has_large;
  first = in[0], has_large = false;
  int seen = first;
  __syncthreads();
  if (in[OWN] > 200) has_large = true;
  __syncthreads();
  if (has_large) out[0] = seen + 1;
}

KERNEL(writing_back) {
  volatile int width = out[0];
  out[0] = width;
}

KERNEL(volatile_reduction) {
  __shared__ int part[64];
  volatile int *each = part;
  int t = threadIdx.x;
  part[t] = in[OWN];
  __syncthreads();
  if (t < 32)
    for (int step = 32; step; step /= 2) each[t] += each[t + step];
  if (!t) atomicAdd(out, part[0]);
}

__device__ void multiply(unsigned *product, unsigned factor) {
  unsigned old = *product, assumed;
  do assumed = old, old = atomicCAS(product, assumed, (assumed + 1) * factor - 1);
  while (old != assumed);
}

KERNEL(swap_loop) { multiply((unsigned *)out, 2 * in[OWN] + 1); }

KERNEL(neighbouring_bytes) {
  __shared__ unsigned char bytes[64];
  __shared__ struct alignas(4) { unsigned short counted, plain; } pair;
  bytes[threadIdx.x] = in[OWN];
  if (!threadIdx.x) pair.counted = 0;
  __syncthreads();
  if (threadIdx.x == 9) pair.plain = 5;
  if (threadIdx.x % 32 == 0) atomicCAS(&pair.counted, (unsigned short)0, (unsigned short)1);
  __syncthreads();
  if (!threadIdx.x) atomicAdd(out, bytes[63] + pair.counted + pair.plain);
}

KERNEL(total_over_a_part) {  // a shuffle tells that the other lanes have read
  __shared__ int part[64];
  part[threadIdx.x] = in[OWN];
  __syncwarp();
  int sum = part[threadIdx.x ^ 1];
  for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) part[threadIdx.x] = sum;
  __syncthreads();
  if (!threadIdx.x) atomicAdd(out, part[0] + part[32]);
}
