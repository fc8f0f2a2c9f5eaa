#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "check.h"

__managed__ long total = 5;
__global__ void add(const int *p) { atomicAdd((unsigned long long *)&total, p[threadIdx.x]); }

CASE(thrust) {
  std::vector<int> own(20000), got(own.size());
  for (size_t i = 0; i < own.size(); i++) own[i] = i * 7919 % 1000;
  thrust::device_vector<int> all(own.begin(), own.end());
  thrust::sort(all.begin(), all.end());
  thrust::inclusive_scan(all.begin(), all.end(), all.begin());
  thrust::copy(all.begin(), all.end(), got.begin());
  std::sort(own.begin(), own.end());
  std::inclusive_scan(own.begin(), own.end(), own.begin());
  CHECK(own == got);
}

CASE(managed_variable) {
  thrust::device_vector<int> ones(10, 1);
  total += 1;
  add<<<1, 10>>>(ones.data().get());
  OK(cudaDeviceSynchronize());
  CHECK(total == 16);
}
