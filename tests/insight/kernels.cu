// One kernel for each way in which a figure can come about.
#define KERNEL extern "C" __global__ void
#define CALLED __device__ __noinline__

__constant__ float table[100];

__device__ __forceinline__ void reverse(volatile float *p) {
  float held[40];
#pragma unroll
  for (int i = 0; i < 40; i++) held[i] = p[i];
#pragma unroll
  for (int i = 0; i < 40; i++) p[i] = held[39 - i];
}
CALLED void spilling(float *p) { reverse(p); }
CALLED float with_array(float *p, int n) {
  volatile float array[50];
  array[n] = p[0];
  return array[n / 2];
}
CALLED float with_shared(float *p, int n) {
  __shared__ float tile[100];
  tile[threadIdx.x] = p[n];
  __syncthreads();
  return tile[n] + table[n];
}
CALLED int recursive(int n) { return n < 2 ? n : recursive(n - 1) * recursive(n - 2) + 3; }

KERNEL plain(float *p) { p[0] = 1; }
__global__ void stacked(float *p, int n) { p[0] = with_array(p, n); }
KERNEL tiled(float *p, int n) {
  __shared__ float own[256];
  own[threadIdx.x] = p[3];
  p[0] = with_shared(p, n) + own[n];
}
KERNEL indirect(float *p, int n) {
  auto function = n > 3 ? with_array : with_shared;
  asm volatile("" : "+l"(function));
  p[0] = function(p, n);
}
KERNEL recurses(int *p) { p[0] = recursive(p[1]); }
KERNEL allocates(float *p, int n) {
  auto array = (volatile float *)__builtin_alloca(n * 4);
  array[n / 2] = p[1];
  p[0] = array[n / 3];
}
KERNEL __launch_bounds__(1024, 2) spills(float *p) { reverse(p); }
KERNEL __launch_bounds__(1024, 2) calls_spills(float *p) { spilling(p); }
