#include <cuda_fp16.h>

namespace ns {
__device__ int calls;
template <class T> __global__ void twice(T *values) { values[threadIdx.x] *= 2; atomicAdd(&calls, 1); }
template __global__ void twice(float *);
template __global__ void twice(unsigned *);
} // namespace ns

template <unsigned N, bool Negate> __global__ void constant(int *out) { *out = Negate ? -N : N; }
template __global__ void constant<7, true>(int *);

__global__ void scale(float *out, const float *__restrict__ in) { *out = 3 * *in; }
__global__ void scale(double *out, size_t by) { *out *= by; }
static __global__ void own(int *out) { *out = 1; }
namespace {
__global__ void unnamed(int *out) { *out = 2; }
} // namespace

struct Grid { float *cells; int count; };
__global__ void step(Grid grid) { if (threadIdx.x < grid.count) grid.cells[threadIdx.x] += 1; }
__global__ void mixed(float4 *, __half *, const void *, float **, unsigned char *, Grid *) {}

typedef float real;
extern "C" __global__ void plain(int n, const real *__restrict__ in, real *out) { *out = n * *in; }

void host() { own<<<1, 1>>>(nullptr), unnamed<<<1, 1>>>(nullptr); }
