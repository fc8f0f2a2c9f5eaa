// Kernels that the kit times. Each block works on one tile, and a large grid repeats the tiles.
#include <cub/block/block_radix_sort.cuh>
#include <cuda_fp16.h>
#include <mma.h>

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

// Each thread's own value of a tile, and the place for its result.
#define OWN (in += start(tiles), out += start(tiles) + threadIdx.x, in[threadIdx.x])

TIMED(transpose) {
  __shared__ float tile[32][65];
  in += start(tiles), out += start(tiles);
  for (int at = threadIdx.x; at < TILE; at += THREADS) tile[at / 64][at % 64] = in[at];
  __syncthreads();
  for (int at = threadIdx.x; at < TILE; at += THREADS) out[at] = tile[at % 32][at / 32];
}

TIMED(histogram) {
  __shared__ int bins[THREADS];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int at = threadIdx.x; at < TILE; at += blockDim.x) atomicAdd(bins + int(in[start(tiles) + at] * 255), 1);
  __syncthreads();
  out[start(tiles) + threadIdx.x] = bins[threadIdx.x];
}

TIMED(scan) {
  __shared__ float sums[2][THREADS];
  int side = 0;
  sums[0][threadIdx.x] = OWN;
  for (int step = 1; step < blockDim.x; step *= 2, side ^= 1) {
    __syncthreads();
    sums[!side][threadIdx.x] = sums[side][threadIdx.x] + (threadIdx.x >= step ? sums[side][threadIdx.x - step] : 0);
  }
  *out = sums[side][threadIdx.x];
}

TIMED(softmax) {
  float own[EACH], top = 0, sum = 0;
  for (int i = 0; i < EACH; i++) top = fmaxf(top, own[i] = in[start(tiles) + i * THREADS + threadIdx.x]);
  for (int step = 16; step; step /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, step));
  for (float &each : own) sum += each = expf(each - top);
  for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
  for (int i = 0; i < EACH; i++) out[start(tiles) + i * THREADS + threadIdx.x] = own[i] / sum;
}

TIMED(attraction) {
  float own = OWN, pull = 0;
  for (int other = 0; other < 128; other++) {
    float4 body = ((const float4 *)in)[other];
    float x = body.x + own, y = body.y + own, z = body.z + own, inverse = rsqrtf(x * x + y * y + z * z + 1);
    pull += body.w * x * inverse * inverse * inverse;
  }
  *out = pull;
}

TIMED(convolution) {
  float sum = OWN;
  for (int row = 0; row < 5; row++)
    for (int column = 0; column < 5; column++) sum += in[threadIdx.x + row * THREADS + column] * in[row * 5 + column];
  *out = sum;
}

TIMED(gather) {
  float sum = OWN;
  for (int at = threadIdx.x * 4, end = at + 4 + threadIdx.x % 13; at < end; at++) sum += in[at] * in[int(in[at] * 2047)];
  *out = sum;
}

TIMED(search) {
  float wanted = OWN;
  int low = 0, high = TILE;
  while (low < high) {
    int middle = (low + high) / 2;
    if (in[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  *out = low;
}

TIMED(hash) {
  unsigned words[16], state = __float_as_uint(OWN);
  for (int i = 0; i < 16; i++) words[i] = __float_as_uint(in[i * 64 + threadIdx.x]);
  for (int round = 0; round < 48; round++) {
    state = (state << 7 | state >> 25) + (words[round % 16] ^ words[(round + 9) % 16]);
    words[(round + 3) % 16] += state;
  }
  *out = state >> 12;
}

TIMED(remainders) {
  unsigned long long value = __float_as_uint(OWN), modulus = __float_as_uint(in[0]) | 1;
  for (int i = 0; i < 20; i++) value = (value * value + i) % modulus;
  *out = value >> 12;
}

TIMED(escape) {
  int real = OWN * 1500 - 1200, x = 0, y = 0, rounds = 0;
  for (; rounds < 100 && x * x + y * y < 4 << 20; rounds++) {
    int next = (x * x - y * y >> 10) + real;
    y = (x * y >> 9) + 300, x = next;
  }
  *out = rounds;
}

TIMED(polynomial) {
  double x = OWN, sum = 0;
  for (int i = 0; i < 32 + tiles % 2; i++) sum = sum * x + in[i];
  *out = sum / sqrt(x + 1);
}

struct Matrix {
  float at[4][4];
  __device__ Matrix operator*(const Matrix &other) const {
    Matrix result{};
    for (int row = 0; row < 4; row++)
      for (int column = 0; column < 4; column++)
        for (int k = 0; k < 4; k++) result.at[row][column] += at[row][k] * other.at[k][column];
    return result;
  }
};

TIMED(matrices) {
  const Matrix *all = (const Matrix *)(in + start(tiles));
  Matrix result = all[threadIdx.x % 64];
  for (int i = 1; i < 4; i++) result = result * all[threadIdx.x % 64 + i];
  out[start(tiles) + threadIdx.x] = result.at[0][0] + result.at[1][2] + result.at[2][1] + result.at[3][3];
}

TIMED(nearest) {
  float own = OWN, best[4] = {9, 9, 9, 9};
  for (int other = 0; other < 64; other++) {
    float distance = fabsf(in[other] - own);
    for (float &kept : best) {
      float larger = fmaxf(kept, distance);
      kept = fminf(kept, distance), distance = larger;
    }
  }
  *out = best[3];
}

TIMED(pixels) {
  for (int at = start(tiles) + threadIdx.x, i = 0; i < EACH; i++, at += THREADS) {
    uchar4 pixel = ((const uchar4 *)in)[at];
    out[at] = min(255, (77 * pixel.x + 150 * pixel.y + 29 * pixel.z) / 200);
  }
}

TIMED(halves) {
  __half2 sum = __float2half2_rn(OWN);
  for (int i = 0; i < 32; i++) sum = __hfma2(sum, __float2half2_rn(0.5f), __float22half2_rn(((const float2 *)in)[i * 16 + threadIdx.x]));
  *out = __low2float(sum) + __high2float(sum);
}

TIMED(compaction) {
  in += start(tiles), out += start(tiles) + threadIdx.x / 32 * 32 * EACH;
  for (int i = 0, kept = 0; i < EACH; i++) {
    float own = in[i * THREADS + threadIdx.x];
    unsigned votes = __ballot_sync(~0u, own > 0.5f);
    if (own > 0.5f) out[kept + __popc(votes & (1u << threadIdx.x % 32) - 1)] = own;
    kept += __popc(votes);
  }
}

TIMED(alignment) {
  int row[17] = {}, letters = __float_as_int(OWN);
  for (int i = 0; i < 24; i++)
    for (int j = 1, diagonal = 0, letter = in[i] * 4; j < 17; j++) {
      int matched = diagonal + ((letters >> j & 3) == letter ? 2 : -1);
      diagonal = row[j], row[j] = max(max(matched, 0), max(row[j], row[j - 1]) - 1);
    }
  *out = row[16];
}

TIMED(bitonic) {
  __shared__ float keys[THREADS];
  keys[threadIdx.x] = OWN;
  for (int size = 2; size <= THREADS; size *= 2)
    for (int step = size / 2; step; step /= 2) {
      __syncthreads();
      int other = threadIdx.x ^ step;
      if (other < threadIdx.x) continue;
      float a = keys[threadIdx.x], b = keys[other];
      if ((a > b) == !(threadIdx.x & size)) keys[threadIdx.x] = b, keys[other] = a;
    }
  __syncthreads();
  *out = keys[threadIdx.x];
}

TIMED(tensor_cores) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) __half tile[TILE];
  for (int at = threadIdx.x; at < TILE; at += THREADS) tile[at] = floorf(in[start(tiles) + at] * 8);
  __syncthreads();
  fragment<matrix_a, 16, 16, 16, __half, row_major> left;
  fragment<matrix_b, 16, 16, 16, __half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  for (int part = 0; part < EACH; part++) {
    load_matrix_sync(left, tile + part * 256, 16);
    load_matrix_sync(right, tile + (part + threadIdx.x / 32) % EACH * 256, 16);
    mma_sync(sum, left, right, sum);
  }
  store_matrix_sync(out + start(tiles) + threadIdx.x / 32 * 256, sum, 16, mem_row_major);
}
