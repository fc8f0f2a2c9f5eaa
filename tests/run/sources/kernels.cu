// Ordinary CUDA, for our compiler and for nvcc alike.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL extern "C" __global__ void
const unsigned ALL = 0xffffffff;

__device__ int index_in_grid() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL saxpy(int n, float a, const float *__restrict__ x, float *y) {
  int i = index_in_grid();
  if (i < n) y[i] = a * x[i] + y[i];
}

KERNEL coordinates(unsigned *out) {
  int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[block * blockDim.x * blockDim.y * blockDim.z + thread] =
      blockIdx.z << 20 | blockIdx.y << 16 | blockIdx.x << 12 | threadIdx.z << 8 | threadIdx.y << 4 |
      threadIdx.x;
}

KERNEL reduce(const int *in, int n, unsigned long long *total) {
  extern __shared__ long long partial[];
  partial[threadIdx.x] = index_in_grid() < n ? in[index_in_grid()] : 0;
  for (int half = blockDim.x / 2; half >= 32; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x >= 32) return;
  long long sum = partial[threadIdx.x];
  for (int offset = 16; offset; offset /= 2) sum += __shfl_down_sync(ALL, sum, offset);
  if (threadIdx.x == 0) atomicAdd(total, (unsigned long long)sum);
}

// No barriers: the warp is taken to run in step.
KERNEL scan(int *values) {
  __shared__ int storage[64];
  volatile int *own = &storage[threadIdx.x];
  *own = values[threadIdx.x];
  for (int offset = 1; offset < 32; offset *= 2)
    if (threadIdx.x % 32 >= offset) *own += own[-offset];
  values[threadIdx.x] = *own;
}

KERNEL multiply(int n, const double *a, const double *b, double *c) {
  __shared__ double left[8][8], right[8][8];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 8 + y, column = blockIdx.x * 8 + x;
  double sum = 0;
  for (int tile = 0; tile < n; tile += 8) {
    left[y][x] = a[row * n + tile + x];
    right[y][x] = b[(tile + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 8; k++) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

KERNEL warp(unsigned (*out)[12]) {
  unsigned t = threadIdx.x, *own = out[t];
  own[0] = __shfl_sync(ALL, t, 3, 8);
  own[1] = __shfl_up_sync(ALL, t, 2, 16);
  own[2] = __shfl_down_sync(ALL, t, 3, 8);
  own[3] = __shfl_xor_sync(ALL, t, 5);
  own[4] = __ballot_sync(ALL, t % 3 == 0);
  own[5] = 2 * __any_sync(ALL, t == 40) + __all_sync(ALL, t != 40);
  own[6] = __match_any_sync(ALL, t / 4);
  own[7] = __reduce_min_sync(ALL, 7 - (int)t);
  if (t & 1) own[8] = __shfl_xor_sync(0xaaaaaaaa, t, 2);
  else own[8] = __reduce_add_sync(0x55555555, t);
  __syncwarp();
  own[9] = __activemask();
  own[10] = __syncthreads_count(t % 5 == 0);
  own[11] = 2 * __syncthreads_or(t == 63) + __syncthreads_and(t != 63);
}

KERNEL histogram(const unsigned char *in, unsigned *bins, float *sum, int *largest) {
  __shared__ unsigned counts[16];
  if (threadIdx.x < 16) counts[threadIdx.x] = 0;
  __syncthreads();
  int value = in[index_in_grid()];
  atomicAdd(&counts[value % 16], 1u);
  atomicAdd(sum, (float)value);
  atomicMax(largest, value);
  __syncthreads();
  if (threadIdx.x < 16) atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

// Each block waits for the one after it, and each thread for a lock.
KERNEL relay(volatile int *turn, int *lock, volatile int *order) {
  if (threadIdx.x == 0)
    while (*turn != gridDim.x - 1 - blockIdx.x) {}
  __syncthreads();
  while (atomicCAS(lock, 0, 1)) {}
  int next = order[0] + 1;
  for (int i = 0; i < 50; i++) order[next] = blockIdx.x + *turn - *turn;
  order[0] = next;
  __threadfence();
  atomicExch(lock, 0);
  __syncthreads();
  if (threadIdx.x == 0) *turn = *turn + 1;
}

struct Settings { char tag; double scale; short steps[5]; };
struct __attribute__((packed)) Packed { char tag; int *pointer; };
__device__ int table[4] = {10, 20, 30};
__device__ Packed packed = {1, &table[2]};
__constant__ int coefficients[3] = {1, 2, 3};
__device__ int launches;

__device__ __noinline__ int read(const int *anywhere) { return *anywhere; }
__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ __noinline__ Settings doubled(Settings settings, int step) {
  settings.steps[step] *= 2;
  return settings;
}
__device__ int negated(int x) { return -x; }
__device__ int (*functions[])(int) = {fibonacci, negated};
struct Shape { __device__ virtual int sides() const { return 0; } };
struct Square : Shape { __device__ int sides() const override { return 4; } };

KERNEL spaces(int *out, Settings settings, signed char one) {
  __shared__ int shared;
  int local[3] = {5, 6, 7};
  shared = 8;
  *out++ = read(&table[one]);
  *out++ = read(&coefficients[one]);
  *out++ = read(&shared);
  *out++ = read(&local[one]);
  *out++ = read(packed.pointer);
  *out++ = doubled(settings, one).steps[one] * settings.scale + settings.steps[one] + settings.tag;
  *out++ = functions[one - 1](15) + functions[one](10);
  Shape *shape = one ? new Square : new Shape;
  *out++ = shape->sides();
  delete shape;
  launches++;
}

KERNEL math(const double *in, double (*out)[10]) {
  double x = in[threadIdx.x], *own = out[threadIdx.x];
  own[0] = sin(x * 1e9), own[1] = exp(x), own[2] = log(x), own[3] = pow(x, 2.5), own[4] = erf(x);
  own[5] = cosf(x), own[6] = expf(x), own[7] = atan2f(x, 2), own[8] = cbrtf(x), own[9] = tgammaf(x);
}

KERNEL speak(int answer) {
  printf("%d|%5.2f|%-4s|%c|%llx|%%|%e\n", answer, 3.14159, "ab", 'z', 1ull << 40, 1e-7);
  assert(answer == 42);
}

KERNEL overrun(int *out, int n) {
  out[n] = 1;  // the line of the overrun
}
