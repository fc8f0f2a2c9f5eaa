// Right kernels. Each leaves out the barrier or fence on the line that `deleted` names. One that
// the kernel does not need is marked "spare".
#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda_pipeline.h>

namespace cg = cooperative_groups;

#define NEEDED(statement) do { if (deleted != __LINE__) statement; } while (0)
#define KERNEL(name) extern "C" __global__ void name(const int *in, int *out, int *scratch, int deleted)

// All have 4 blocks of 64 threads, and 256 numbers in.
constexpr int THREADS = 64, BLOCKS = 4;

KERNEL(tree_sum) {
  __shared__ int part[THREADS];
  int t = threadIdx.x;
  part[t] = in[blockIdx.x * THREADS + t];
  NEEDED(__syncthreads());
  for (int step = THREADS / 2; step; step /= 2) {
    if (t < step) part[t] += part[t + step];
    NEEDED(__syncthreads());
  }
  if (!t) out[blockIdx.x] = part[0];
  NEEDED(__syncthreads());  // spare
}

KERNEL(tiled_square) {
  __shared__ int a[8][8], b[8][8];
  int x = threadIdx.x % 8, y = threadIdx.x / 8, row = blockIdx.x / 2 * 8 + y, column = blockIdx.x % 2 * 8 + x;
  int sum = 0;
  for (int tile = 0; tile < 16; tile += 8) {
    a[y][x] = in[row * 16 + tile + x], b[y][x] = in[(tile + y) * 16 + column];
    NEEDED(__syncthreads());
    for (int k = 0; k < 8; k++) sum += a[y][k] * b[k][x];
    NEEDED(__syncthreads());
  }
  out[row * 16 + column] = sum;
}

KERNEL(scan) {
  extern __shared__ int sums[];
  int t = threadIdx.x;
  sums[t] = in[blockIdx.x * THREADS + t];
  for (int step = 1; step < THREADS; step *= 2) {
    NEEDED(__syncthreads());
    int before = t >= step ? sums[t - step] : 0;
    NEEDED(__syncthreads());
    sums[t] += before;
  }
  NEEDED(__syncthreads());  // spare
  out[blockIdx.x * THREADS + t] = sums[t];
}

KERNEL(histogram) {
  __shared__ int bins[16];
  if (threadIdx.x < 16) bins[threadIdx.x] = 0;
  NEEDED(__syncthreads());
  atomicAdd(&bins[in[blockIdx.x * THREADS + threadIdx.x] % 16], 1);
  NEEDED(__syncthreads());
  if (threadIdx.x < 16) atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

KERNEL(bitonic_sort) {
  __shared__ short keys[THREADS];
  int t = threadIdx.x;
  keys[t] = in[blockIdx.x * THREADS + t];
  NEEDED(__syncthreads());
  for (int size = 2; size <= THREADS; size *= 2)
    for (int step = size / 2; step; step /= 2) {
      if (!(t & step)) {
        short own = keys[t], other = keys[t | step];
        if ((own > other) == !(t & size)) keys[t] = other, keys[t | step] = own;
      }
      NEEDED(__syncthreads());
    }
  out[blockIdx.x * THREADS + t] = keys[t];
}

KERNEL(reverse_in_global_memory) {
  int *own = out + blockIdx.x * THREADS;
  own[threadIdx.x] = in[blockIdx.x * THREADS + threadIdx.x];
  NEEDED(__syncthreads());
  int mirrored = own[THREADS - 1 - threadIdx.x];
  NEEDED(__syncthreads());
  own[threadIdx.x] = mirrored;
}

KERNEL(warp_sums) {
  __shared__ int part[THREADS];
  int t = threadIdx.x, sum = in[blockIdx.x * THREADS + t];
  for (int step = 16; step; step /= 2) {
    part[t] = sum;
    NEEDED(__syncwarp());
    sum += part[t ^ step];
    NEEDED(__syncwarp());
  }
  out[blockIdx.x * THREADS + t] = sum;
}

KERNEL(rotate_in_eights) {
  __shared__ int part[THREADS];
  auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  part[threadIdx.x] = in[blockIdx.x * THREADS + threadIdx.x];
  NEEDED(tile.sync());
  out[blockIdx.x * THREADS + threadIdx.x] = part[threadIdx.x / 8 * 8 + (threadIdx.x + 1) % 8];
}

KERNEL(last_block_sums) {
  __shared__ bool is_last;
  if (!threadIdx.x) {
    scratch[1 + blockIdx.x] = in[blockIdx.x];
    NEEDED(__threadfence());
    is_last = atomicInc((unsigned *)scratch, BLOCKS) == BLOCKS - 1;
  }
  NEEDED(__syncthreads());
  if (is_last && threadIdx.x < BLOCKS) atomicAdd(out, scratch[1 + threadIdx.x]);
  if (is_last && !threadIdx.x) scratch[0] = 0;
}

KERNEL(locked_sum) {
  while (atomicCAS(scratch, 0, 1)) {}
  NEEDED(__threadfence());
  out[0] += in[blockIdx.x * THREADS + threadIdx.x];
  NEEDED(__threadfence());
  atomicExch(scratch, 0);
}

KERNEL(hand_down) {  // each block waits for the next one
  volatile int *is_ready = scratch;
  int own = blockIdx.x * THREADS + threadIdx.x;
  if (!threadIdx.x && blockIdx.x < BLOCKS - 1) {
    while (!is_ready[blockIdx.x + 1]) {}
    NEEDED(__threadfence());
  }
  NEEDED(__syncthreads());
  out[own] = in[own] + (blockIdx.x < BLOCKS - 1 ? out[own + THREADS] : 0);
  NEEDED(__syncthreads());
  if (!threadIdx.x) {
    NEEDED(__threadfence());
    is_ready[blockIdx.x] = 1;
  }
}

KERNEL(reverse_the_grid) {
  cg::grid_group grid = cg::this_grid();
  int own = grid.thread_rank();
  out[own] = in[own];
  NEEDED(grid.sync());
  int mirrored = out[grid.size() - 1 - own];
  NEEDED(grid.sync());
  out[own] = mirrored;
}

KERNEL(reverse_a_copy) {
  __shared__ int staged[THREADS];
  int t = threadIdx.x;
  __pipeline_memcpy_async(&staged[t], &in[blockIdx.x * THREADS + t], 4);
  __pipeline_commit();
  NEEDED(__pipeline_wait_prior(0));
  NEEDED(__syncthreads());
  out[blockIdx.x * THREADS + t] = staged[THREADS - 1 - t];
}

KERNEL(reverse_at_an_mbarrier) {
  __shared__ long room;  // clang allows no constructor here
  auto &barrier = reinterpret_cast<cuda::barrier<cuda::thread_scope_block> &>(room);
  __shared__ int staged[THREADS];
  int t = threadIdx.x;
  if (!t) init(&barrier, THREADS);
  NEEDED(__syncthreads());
  cuda::memcpy_async(&staged[t], &in[blockIdx.x * THREADS + t], cuda::aligned_size_t<4>(4), barrier);
  auto token = barrier.arrive();
  NEEDED(barrier.wait(static_cast<decltype(token) &&>(token)));
  out[blockIdx.x * THREADS + t] = staged[THREADS - 1 - t];
}
