#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cuda/atomic>
#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/complex>
#include <cuda/std/optional>
#include <cuda/std/tuple>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/random.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include "record.h"

KERNEL(with_cub) {
  using Reduce = cub::BlockReduce<int, 8, cub::BLOCK_REDUCE_WARP_REDUCTIONS, 4, 2>;
  using Scan = cub::BlockScan<float, 8, cub::BLOCK_SCAN_RAKING, 4, 2>;
  using Sort = cub::BlockRadixSort<unsigned, 8, 4, cub::NullType, 4, true, cub::BLOCK_SCAN_WARP_SCANS,
                                   cudaSharedMemBankSizeFourByte, 4, 2>;
  __shared__ Reduce::TempStorage reducing;
  __shared__ Scan::TempStorage scanning;
  __shared__ Sort::TempStorage sorting;
  __shared__ cub::WarpReduce<double>::TempStorage of_warps[2];
  int sum = Reduce(reducing).Sum(t * t);
  double of_warp = cub::WarpReduce<double>(of_warps[t / 32]).Sum(t * 0.25);
  float before, total;
  Scan(scanning).ExclusiveSum(t + 0.5f, before, total);
  unsigned keys[4];
  for (int i = 0; i < 4; i++) keys[i] = (4 * t + i) * 2654435761u;
  Sort(sorting).Sort(keys);
  SEE(t ? 0 : sum) SEE(t % 32 ? 0 : of_warp) SEE(before) SEE(total)
  for (unsigned key : keys) SEE(key)
}

KERNEL(with_thrust) {
  thrust::minstd_rand random(t + 1);
  int values[12], sums[12];
  for (int &value : values) value = thrust::uniform_int_distribution<int>(-50, 50)(random);
  SEE(*thrust::max_element(thrust::seq, values, values + 12))
  SEE(thrust::reduce(thrust::seq, values, values + 12))
  SEE(thrust::count_if(thrust::seq, values, values + 12, [](int n) { return n > 0; }))
  thrust::sort(thrust::seq, values, values + 12, [](int a, int b) { return a < b; });
  SEE(thrust::lower_bound(thrust::seq, values, values + 12, 0) - values)
  thrust::inclusive_scan(thrust::seq, values, values + 12, sums);
  for (int sum : sums) SEE(sum)
}

KERNEL(with_libcudacxx) {
  cuda::atomic_ref<unsigned, cuda::thread_scope_device> sum(global[0]), most(global[1]);
  sum.fetch_add(t), most.fetch_max(0x80000000u + t, cuda::memory_order_relaxed);
  __syncthreads();
  SEE(sum.load()) SEE(most.load(cuda::memory_order_acquire))
  cuda::std::tuple<char, double, int> mixed{t, t / 4.0, -t};
  SEE(cuda::std::get<1>(mixed)) SEE(sizeof mixed)
  cuda::std::complex<float> z(t, 3);
  SEE((z * z).real()) SEE(cuda::std::norm(z))
  cuda::std::optional<int> odd;
  if (t % 2) odd = t;
  SEE(odd.value_or(-1)) SEE(cuda::std::array<int, 3>{7, 8, 9}[t % 3])
  SEE(cuda::std::popcount(t * 77u)) SEE(cuda::std::rotl(0x80000001u, t)) SEE(cuda::std::bit_ceil(t + 1u))
}

KERNEL(groups) {
  namespace cg = cooperative_groups;
  cg::thread_block block = cg::this_thread_block();
  auto tile = cg::tiled_partition<8>(block);
  auto warp = cg::tiled_partition<32>(block);
  SEE(block.thread_rank()) SEE(tile.meta_group_rank()) SEE(cg::this_grid().thread_rank())
  SEE(tile.shfl(t, 3)) SEE(tile.shfl_down(t * 1.5, 1)) SEE(tile.ballot(t % 3 == 0))
  SEE(cg::reduce(warp, t, cg::plus<int>())) SEE(cg::reduce(tile, t * 0.5f, cg::greater<float>()))
  SEE(cg::inclusive_scan(tile, t)) SEE(warp.match_any(t / 5))
  block.sync();
  SEE(cg::binary_partition(warp, t % 3 == 0).size())
}

KERNEL(floats) {
  float x = (t - 20) * 13.7f;
  __half h = x;
  __nv_bfloat16 b = x;
  SEE(h) SEE(b) SEE((unsigned char)h) SEE((signed char)h) SEE((unsigned short)h) SEE((int)b)
  SEE(__hfma(h, h, h)) SEE(__hmax(b, __nv_bfloat16(1))) SEE(__float2half_rd(x)) SEE(__habs(h) > h)
  SEE(__hadd2(__half2(h, 1), __half2(2, h))) SEE(__hmul2(__nv_bfloat162(b, b), __nv_bfloat162(b, 3)))
  SEE(__nv_fp8_e4m3(x).__x) SEE(__nv_fp8_e5m2(x).__x) SEE(float(__nv_fp8_e4m3(h)))
  SEE(__nv_fp8x2_e4m3(float2{x, -x}).__x) SEE(float(__nv_fp8_e5m2(double(x))))
  SEE(CUDART_VERSION) SEE(sizeof clock())
}
