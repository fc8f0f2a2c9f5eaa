// Kernels that the kit times. Each block works on one tile, and a large grid repeats the tiles.
#include <cub/block/block_radix_sort.cuh>

constexpr int THREADS = 256, EACH = 8, TILE = THREADS * EACH;

#define TIMED(name) \
  extern "C" __global__ void name(const float *__restrict__ in, float *__restrict__ out, int tiles)

__device__ int start(int tiles) { return blockIdx.x % tiles * TILE; }

TIMED(copy) {
  for (int at = start(tiles) / 4 + threadIdx.x, i = 0; i < EACH / 4; i++, at += THREADS)
    ((float4 *)out)[at] = ((const float4 *)in)[at];
}

TIMED(stencil) {
  in += start(tiles), out += start(tiles);
  for (int at = threadIdx.x + 32; at < TILE - 32; at += THREADS)
    out[at] = (in[at - 32] + in[at - 1] + in[at] + in[at + 1] + in[at + 32]) / 5;
}

TIMED(product) {
  __shared__ float left[16][16], right[16][16];
  int x = threadIdx.x % 16, y = threadIdx.x / 16;
  float sum = 0;
  in += start(tiles);
  for (int part = 0; part < EACH; part++) {
    left[y][x] = in[y * 16 * EACH + part * 16 + x], right[y][x] = in[part * THREADS + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  out[start(tiles) + threadIdx.x] = sum;
}

TIMED(reduction) {
  float sum = 0;
  for (int at = threadIdx.x; at < TILE; at += THREADS) sum += in[start(tiles) + at];
  for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) out[start(tiles) + threadIdx.x / 32] = sum;
}

TIMED(maths) {
  for (int at = start(tiles) + threadIdx.x, i = 0; i < EACH; i++, at += THREADS)
    out[at] = expf(in[at]) + sinf(in[at]) * sqrtf(in[at]) + log(2.0 + in[at]);
}

TIMED(sort) {
  using Sort = cub::BlockRadixSort<float, THREADS, EACH>;
  __shared__ Sort::TempStorage room;
  float keys[EACH];
  for (int i = 0; i < EACH; i++) keys[i] = in[start(tiles) + i * THREADS + threadIdx.x];
  Sort(room).SortBlockedToStriped(keys);
  for (int i = 0; i < EACH; i++) out[start(tiles) + i * THREADS + threadIdx.x] = keys[i];
}
