// What programs for nvcc take for granted. Each line of output has to be the same from both.
#include <cstdio>
#include <stdexcept>
#include <tuple>
#include <vector>

struct Wide {
  char first;
  long double unused;
  int last;
};

__managed__ struct { int count; float values[3]; } shared = {1, {2, 3, 4}};
__device__ int on_device = 6;
__constant__ float weights[2];
static __device__ int hidden;

template <class Body> __global__ void apply(Body body) { body(threadIdx.x); }
__global__ void from_tuple(std::tuple<char, int, double> *t) { std::get<1>(*t) += 4, std::get<2>(*t) /= 2; }
__global__ void layout(Wide *wide) { wide[1].last = sizeof(Wide); }
__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
  return 1;
#else
  return 0;
#endif
}

namespace {
__global__ void unnamed(int by = 3) {
  extern __shared__ int dynamic[];
  dynamic[threadIdx.x] = by;
  __syncthreads();
  int sum = dynamic[1] + __nv_atomic_load_n(&on_device, __NV_ATOMIC_RELAXED) + weights[1] + side();
  if (!threadIdx.x) __nv_atomic_store_n(&hidden, sum, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
}
}

struct Early {
  Early() {
    shared.count += 10;
    unnamed<<<1, 2, 8>>>();
    cudaDeviceSynchronize();
  }
} early;

template <class T> T *managed(int count = 1) {
  T *p;
  if (cudaMallocManaged(&p, count * sizeof(T))) throw std::runtime_error("no memory");
  return p;
}

void lambdas() {
  int step = 5;
  apply<<<1, 3>>>([=] __device__(int i) { shared.values[i] += step * i; });
  auto both = [] __host__ __device__(int) { shared.count += side() + 1; };
  apply<<<1, 1>>>(both);
  cudaDeviceSynchronize();
  both(0);
  for (float value : shared.values) printf("value %g\n", value);
  printf("count %d\n", shared.count);
}

int main() {
  lambdas();

  auto *tuple = managed<std::tuple<char, int, double>>();
  *tuple = {'a', 3, 5.0};
  from_tuple<<<1, 1>>>(tuple);
  Wide *wide = managed<Wide>(2);
  layout<<<1, 1>>>(wide);
  cudaDeviceSynchronize();
  printf("tuple %d %g\n", std::get<1>(*tuple), std::get<2>(*tuple));

  std::vector<float> host{10, 20};
  cudaMemcpyToSymbol(weights, host.data(), sizeof weights);
  void (*pointer)(int) = unnamed;
  pointer<<<1, 2, 8, cudaStreamPerThread>>>(100);
  int result = 0;
  cudaMemcpyFromSymbol(&result, hidden, sizeof result);
  printf("hidden %d\n", result);

  unnamed<<<1, 4096>>>();
  printf("too large %d\n", cudaGetLastError() != cudaSuccess);
#if defined(__NVCC__) && defined(__CUDACC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
  printf("version %d.%d for %d\n", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, __CUDA_ARCH_LIST__);
#endif
  printf("wide %d %zu\n", wide[1].last, sizeof(Wide));
}
