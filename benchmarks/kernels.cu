// Usual kernels, each beside the same work written for the host. For the one that is named, it
// prints the seconds of the first run on the device, of the best later one, and of the host's best.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cub/device/device_radix_sort.cuh>
#include <numeric>
#include <random>
#include <string>
#include <vector>

constexpr int TILE = 16;

__global__ void product(const float *a, const float *b, float *c, int n) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int tile = 0; tile < n; tile += TILE) {
    left[y][x] = a[row * n + tile + x], right[y][x] = b[(tile + y) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__device__ unsigned warp_sum(unsigned value) {
  for (int step = 16; step; step /= 2) value += __shfl_down_sync(~0u, value, step);
  return value;
}

__global__ void reduce(const unsigned *in, unsigned *total) {
  __shared__ unsigned parts[32];
  unsigned sum = warp_sum(in[blockIdx.x * blockDim.x + threadIdx.x]);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 32) sum = warp_sum(threadIdx.x < blockDim.x / 32 ? parts[threadIdx.x] : 0);
  if (!threadIdx.x) atomicAdd(total, sum);
}

__host__ __device__ inline float blurred(const float *at, int n) {
  return (at[-n] + at[-1] + at[0] + at[1] + at[n]) / 5;
}

__global__ void blur(const float *in, float *out, int n) {
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  if (x && y && x < n - 1 && y < n - 1) out[y * n + x] = blurred(in + y * n + x, n);
}

template <class Work> double seconds(Work work) {
  auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class Work> double best(Work work) { return std::min({seconds(work), seconds(work), seconds(work)}); }

template <class T> T *on_device(const std::vector<T> &values) {
  T *copy;
  cudaMalloc(&copy, values.size() * sizeof(T));
  cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return copy;
}

template <class T, class Device, class Host>
int compare(Device launch, const T *result, Host compute, std::vector<T> &expected) {
  auto on_the_device = [&] { launch(), cudaDeviceSynchronize(); };
  double first = seconds(on_the_device), later = best(on_the_device), host = best(compute);
  printf("%f %f %f\n", first, later, host);
  std::vector<T> got(expected.size());
  return cudaMemcpy(got.data(), result, got.size() * sizeof(T), cudaMemcpyDeviceToHost) || got != expected;
}

template <class T> std::vector<T> numbers(int count, unsigned limit) {
  std::vector<T> values(count);
  std::generate(values.begin(), values.end(), [&, next = std::mt19937()]() mutable { return next() % limit; });
  return values;
}

int main(int, char **words) {
  std::string name = words[1];
  if (name == "product") {
    int n = 512;
    std::vector<float> a = numbers<float>(n * n, 9), b = numbers<float>(n * n, 7), c(n * n);
    float *x = on_device(a), *y = on_device(b), *z = on_device(c);
    auto host = [&] {
      std::fill(c.begin(), c.end(), 0);
      for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
          for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    };
    return compare([&] { product<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(x, y, z, n); }, z, host, c);
  }
  if (name == "reduction") {
    std::vector<unsigned> in = numbers<unsigned>(1 << 22, 100), total(1);
    unsigned *x = on_device(in), *y = on_device(total);
    auto device = [&] { cudaMemset(y, 0, 4), reduce<<<in.size() / 256, 256>>>(x, y); };
    return compare(device, y, [&] { total[0] = std::accumulate(in.begin(), in.end(), 0u); }, total);
  }
  if (name == "sort") {
    std::vector<unsigned> keys = numbers<unsigned>(1000000, ~0u), sorted = keys;
    unsigned *x = on_device(keys), *y = on_device(keys);
    size_t size;
    cub::DeviceRadixSort::SortKeys(nullptr, size, x, y, keys.size());
    char *room = on_device(std::vector<char>(size));
    auto host = [&] { sorted = keys, std::sort(sorted.begin(), sorted.end()); };
    return compare([&] { cub::DeviceRadixSort::SortKeys(room, size, x, y, keys.size()); }, y, host, sorted);
  }
  int n = 2048;
  std::vector<float> in = numbers<float>(n * n, 256), out(n * n);
  float *x = on_device(in), *y = on_device(out);
  auto host = [&] {
    for (int row = 1; row < n - 1; row++)
      for (int at = row * n + 1; at < row * n + n - 1; at++) out[at] = blurred(&in[at], n);
  };
  return compare([&] { blur<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(x, y, n); }, y, host, out);
}
