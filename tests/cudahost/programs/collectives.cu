// NVIDIA's parallel algorithms, which are right and so must give no report.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <thrust/copy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/unique.h>
#include <thrust/universal_vector.h>

#include <algorithm>
#include <cub/cub.cuh>
#include <cuda/pipeline>
#include <cuda/semaphore>
#include <numeric>
#include <vector>

#include "check.h"

namespace cg = cooperative_groups;
using Numbers = thrust::universal_vector<int>;
constexpr int COUNT = 1 << 14;

Numbers numbers() {
  std::vector<int> own(COUNT);
  for (int i = 0; i < COUNT; i++) own[i] = i * 7919 % 1000;
  return own;
}

int sum(const Numbers &all, int start, int count) { return std::accumulate(&all[start], &all[start] + count, 0); }

struct Triple {  // too large to be published in one access
  long a, b, c;
  __host__ __device__ Triple operator+(Triple other) const { return {a + other.a, b + other.b, c + other.c}; }
};

CASE(device_wide) {
  Numbers all = numbers(), out(COUNT), bins(10);
  auto is_odd = [] __host__ __device__(int x) { return x % 2 == 1; };
  CHECK(thrust::reduce(all.begin(), all.end()) == sum(all, 0, COUNT));
  CHECK(thrust::copy_if(all.begin(), all.end(), out.begin(), is_odd) - out.begin() == COUNT / 2);
  thrust::universal_vector<Triple> triples(COUNT, {1, 2, 3});
  thrust::inclusive_scan(triples.begin(), triples.end(), triples.begin());
  CHECK(triples.back().c == 3 * COUNT);
  thrust::universal_vector<char> room(1 << 20);
  size_t size = room.size();
  OK(cub::DeviceHistogram::HistogramEven(room.data().get(), size, all.data().get(), bins.data().get(), 11, 0, 1000, COUNT));
  OK(cudaDeviceSynchronize());
  CHECK(sum(bins, 0, 10) == COUNT);
  thrust::stable_sort(all.begin(), all.end(), [] __host__ __device__(int a, int b) { return a > b; });
  CHECK(std::is_sorted(&all[0], &all[0] + COUNT, std::greater()));
  CHECK(thrust::unique(all.begin(), all.end()) - all.begin() == 1000);
}

__global__ void sort_blocks(int *all) {
  using Load = cub::BlockLoad<int, 128, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Sort = cub::BlockRadixSort<int, 128, 4>;
  using Scan = cub::BlockScan<int, 128>;
  __shared__ union { Load::TempStorage load; Sort::TempStorage sort; Scan::TempStorage scan; } room;
  int keys[4], *own = all + 512 * blockIdx.x;
  Load(room.load).Load(own, keys);
  __syncthreads();
  Sort(room.sort).Sort(keys);
  __syncthreads();
  Scan(room.scan).InclusiveSum(keys, keys);
  cub::StoreDirectBlocked(threadIdx.x, own, keys);
}

CASE(block_wide) {
  Numbers all = numbers(), before = all;
  sort_blocks<<<COUNT / 512, 128>>>(all.data().get());
  OK(cudaDeviceSynchronize());
  CHECK(all[511] == sum(before, 0, 512) && all[0] == 0);
}

__global__ void in_groups(const int *all, int *out) {
  __shared__ int staged[256];
  cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, staged, all + 256 * blockIdx.x, sizeof staged);
  cg::wait(block);
  auto large = cg::tiled_partition<128>(block);
  int own = staged[255 - threadIdx.x], total = cg::reduce(large, own, cg::plus<int>());
  int running = cg::inclusive_scan(large, own);
  if (large.shfl(running, 127) == total && large.all(total > 0) && !large.thread_rank()) atomicAdd(out, total);
  if (own % 2) {
    cg::coalesced_group odd = cg::coalesced_threads();
    int part = cg::reduce(odd, own, cg::plus<int>());
    if (!odd.thread_rank()) atomicAdd(out + 1, part);
  }
}

CASE(groups) {
  Numbers all = numbers(), out(2);
  in_groups<<<COUNT / 256, 256>>>(all.data().get(), out.data().get());
  OK(cudaDeviceSynchronize());
  CHECK(out[0] == sum(all, 0, COUNT));
  CHECK(out[1] == std::accumulate(&all[0], &all[0] + COUNT, 0, [](int sum, int x) { return sum + x % 2 * x; }));
}

__global__ void in_stages(const int *all, int *out) {
  __shared__ alignas(16) int staged[2][128];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  cg::thread_block block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  int total = 0;
  for (int used = 0, fetched = 0; used < COUNT / 128; used++) {
    for (; fetched < COUNT / 128 && fetched < used + 2; fetched++) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, staged[fetched % 2], all + 128 * fetched, cuda::aligned_size_t<16>(512), pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    total += staged[used % 2][127 - threadIdx.x];
    pipeline.consumer_release();
  }
  atomicAdd(out, total);
}

__global__ void at_a_barrier(const int *all, int *out) {
  __shared__ alignas(16) int staged[128];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  cg::thread_block block = cg::this_thread_block();
  if (!threadIdx.x) init(&barrier, 128);
  block.sync();
  for (int at = 0; at < COUNT; at += 128) {
    cuda::memcpy_async(block, staged, all + at, cuda::aligned_size_t<16>(512), barrier);
    barrier.arrive_and_wait();
    atomicAdd(out, staged[127 - threadIdx.x]);
    barrier.arrive_and_wait();
  }
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> turn(1);

__global__ void in_turns(const int *all, int *out) {
  turn.acquire();
  *out += all[blockIdx.x * blockDim.x + threadIdx.x];
  turn.release();
}

CASE(libcudacxx) {
  Numbers all = numbers(), out(3);
  in_stages<<<1, 128>>>(all.data().get(), &out[0]);
  at_a_barrier<<<1, 128>>>(all.data().get(), &out[1]);
  in_turns<<<COUNT / 128, 128>>>(all.data().get(), &out[2]);
  OK(cudaDeviceSynchronize());
  CHECK(out == Numbers(3, sum(all, 0, COUNT)));
}
