// What CUDA's documents promise, on a GPU and on the emulator alike.
#include <cooperative_groups.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <cstring>
#include <thread>
#include <vector>

#include "check.h"

__device__ int counter, table[4] = {1, 2, 3, 4};
__constant__ int scale = 1;
struct Mixed { char tag; double value; short more[3]; };

__global__ void fill(int *p, int value) { p[blockIdx.x * blockDim.x + threadIdx.x] = value * scale; }
__global__ void add(int *p, int value) { atomicAdd(p + threadIdx.x, value); }
__global__ void mixed(char c, Mixed m, float f, double *out) { *out = c + m.tag + m.value + m.more[2] + f; }
__global__ void wait_for(volatile int *flag) { while (!*flag) {} *flag = 2; }
__global__ void say(int n) { printf("device %d\n", n); }
__global__ void stop(int how) { assert(how != 1); if (how == 2) __trap(); }
__global__ void __launch_bounds__(64) bounded() { counter++; }
__global__ void tiled(int *out) { __shared__ int own[256]; extern __shared__ int more[]; own[*out] = more[0] = 1; *out = own[0]; }
__device__ __noinline__ int deep(volatile int *above, int n) { volatile int own[8]; own[n & 7] = *above; return n ? deep(own + (n & 7), n - 1) + own[n & 7] : 0; }
__global__ void recurse(int *p, int n) { *p = deep(p, n); }
__global__ void allocate(void **p, size_t size) { *p = malloc(size); }
__global__ void rotate(int *p) {
  int next = p[(blockIdx.x + 1) % gridDim.x];
  cooperative_groups::this_grid().sync();
  p[blockIdx.x] = next;
}

template <class T = int> T *managed(size_t count) {
  T *p;
  OK(cudaMallocManaged(&p, count * sizeof(T)));
  memset(p, 0, count * sizeof(T));
  return p;
}

CASE(properties) {
  cudaDeviceProp all;
  int count, warp, major;
  OK(cudaGetDeviceCount(&count));
  OK(cudaGetDeviceProperties(&all, 0));
  OK(cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, 0));
  OK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  CHECK(warp == 32 && all.warpSize == 32 && all.major == major && all.maxThreadsDim[2] == 64);
  CHECK(all.maxGridSize[1] == 65535 && all.sharedMemPerBlock == 49152 && all.maxBlocksPerMultiProcessor >= 16);
  CHECK(cudaSetDevice(count) == cudaErrorInvalidDevice);
}

CASE(arguments) {
  double *out = managed<double>(1);
  mixed<<<1, 1>>>(1, {2, 0.5, {0, 0, 40}}, 0.25f, out);
  OK(cudaDeviceSynchronize());
  CHECK(*out == 43.75);
}

CASE(copies) {
  std::vector<int> in(1 << 20), out(in.size());
  for (size_t i = 0; i < in.size(); i++) in[i] = i * 7;
  int *a, *b, *pinned;
  OK(cudaMalloc(&a, 4 << 20) || cudaMalloc(&b, 4 << 20) || cudaMallocHost(&pinned, 4 << 20));
  OK(cudaMemcpy(a, in.data(), 4 << 20, cudaMemcpyHostToDevice));
  OK(cudaMemcpyAsync(b, a, 4 << 20, cudaMemcpyDeviceToDevice));
  OK(cudaMemsetAsync(b + 1, 0xff, 4));
  OK(cudaMemcpyAsync(pinned, b, 4 << 20, cudaMemcpyDefault));
  OK(cudaMemcpy(out.data(), pinned, 4 << 20, cudaMemcpyHostToHost));
  in[1] = -1;
  CHECK(in == out);
  CHECK(cudaMemcpy(a + 1, in.data(), 4 << 20, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
  CHECK(cudaFree(a + 1) == cudaErrorInvalidValue);
  OK(cudaFree(a) || cudaFreeHost(pinned) || cudaFree(nullptr));
  CHECK(cudaFree(a) == cudaErrorInvalidValue);
  CHECK(cudaMalloc(&a, 1ull << 50) == cudaErrorMemoryAllocation);
}

CASE(boxes) {
  char in[4][3][5], out[2][2][3] = {}, row[3][5];
  for (int i = 0; i < 60; i++) (&in[0][0][0])[i] = i;
  cudaPitchedPtr box;
  OK(cudaMalloc3D(&box, {5, 3, 4}));
  cudaMemcpy3DParms up = {}, down = {};
  up.srcPtr = {in, 5, 5, 3}, up.dstPtr = box, up.extent = {5, 3, 4}, up.kind = cudaMemcpyHostToDevice;
  down.srcPtr = box, down.srcPos = {2, 1, 1}, down.dstPtr = {out, 3, 3, 2}, down.extent = {3, 2, 2}, down.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3D(&up) || cudaMemcpy3D(&down));
  CHECK(out[0][0][0] == in[1][1][2] && out[1][1][2] == in[2][2][4]);
  OK(cudaMemset2D(box.ptr, box.pitch, 99, 2, 2));
  OK(cudaMemcpy2D(row, 5, box.ptr, box.pitch, 5, 3, cudaMemcpyDeviceToHost));
  CHECK(row[1][1] == 99 && row[1][2] == 7 && row[2][0] == 10);
  CHECK(cudaMemcpy2D(row, 4, box.ptr, box.pitch, 5, 3, cudaMemcpyDeviceToHost) == cudaErrorInvalidPitchValue);
}

CASE(symbols) {
  int three = 3, got[2], *p = managed(1), *address;
  size_t size;
  OK(cudaMemcpyToSymbol(scale, &three, 4) || cudaMemcpyFromSymbol(got, table, 8, 8));
  fill<<<1, 1>>>(p, 5);
  OK(cudaGetSymbolAddress((void **)&address, table) || cudaGetSymbolSize(&size, table));
  add<<<1, 1>>>(address, 10);
  OK(cudaMemcpyFromSymbol(&three, table, 4));
  CHECK(*p == 15 && got[0] == 3 && got[1] == 4 && size == 16 && three == 11);
  CHECK(cudaMemcpyFromSymbol(got, table, 8, 12) == cudaErrorInvalidValue);
  CHECK(cudaGetSymbolSize(&size, three) == cudaErrorInvalidSymbol);
  OK(cudaDeviceReset() || cudaMemcpyFromSymbol(&three, table, 4));
  CHECK(three == 1);
}

CASE(registered) {
  static int own[2048];
  int *seen;
  own[3] = 5;
  OK(cudaHostRegister(own, sizeof own, cudaHostRegisterMapped) || cudaHostGetDevicePointer(&seen, own, 0));
  CHECK(cudaHostRegister(own, 4, 0) == cudaErrorHostMemoryAlreadyRegistered);
  add<<<1, 4>>>(seen, 2);
  cudaPointerAttributes about;
  OK(cudaDeviceSynchronize() || cudaPointerGetAttributes(&about, own + 1));
  CHECK(own[0] == 2 && own[3] == 7 && about.type == cudaMemoryTypeHost);
  OK(cudaHostUnregister(own) || cudaPointerGetAttributes(&about, own));
  CHECK(about.type == cudaMemoryTypeUnregistered);
}

CASE(launches_do_not_block) {
  volatile int *flag;
  cudaEvent_t done;
  OK(cudaMallocHost((void **)&flag, 4) || cudaEventCreate(&done));
  *flag = 0;
  wait_for<<<1, 1>>>(flag);
  OK(cudaEventRecord(done));
  CHECK(cudaEventQuery(done) == cudaErrorNotReady && cudaStreamQuery(0) == cudaErrorNotReady);
  OK(cudaGetLastError());
  *flag = 1;
  OK(cudaEventSynchronize(done));
  CHECK(*flag == 2);
}

CASE(streams) {
  static int *p, seen;
  cudaStream_t first, second;
  cudaEvent_t start, filled;
  float time;
  OK(cudaMallocHost(&p, 4) || cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking) || cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  OK(cudaEventCreate(&start) || cudaEventCreate(&filled) || cudaEventRecord(start, first));
  OK(cudaLaunchHostFunc(first, [](void *) { usleep(30000), *p = 1; }, nullptr));
  OK(cudaEventRecord(filled, first) || cudaStreamWaitEvent(second, filled));
  add<<<1, 1, 0, second>>>(p, 2);
  OK(cudaStreamAddCallback(second, [](cudaStream_t, cudaError_t error, void *) { seen = *p + error; }, nullptr, 0));
  OK(cudaStreamSynchronize(second) || cudaEventElapsedTime(&time, start, filled) || cudaStreamDestroy(first));
  CHECK(seen == 3 && time >= 25);
  OK(cudaMallocAsync(&p, 4, second) || cudaFreeAsync(p, second) || cudaStreamSynchronize(second));
}

CASE(threads) {
  int *sums = managed(8);
  std::vector<std::thread> threads;
  for (int i = 0; i < 8; i++)
    threads.emplace_back([=] {
      if (i == 0) cudaSetDevice(99);
      for (int n = 0; n < 20; n++) add<<<1, 1, 0, cudaStreamPerThread>>>(sums + i, i);
      OK(cudaStreamSynchronize(cudaStreamPerThread));
      CHECK(cudaGetLastError() == (i ? cudaSuccess : cudaErrorInvalidDevice));
    });
  for (auto &each : threads) each.join();
  for (int i = 0; i < 8; i++) CHECK(sums[i] == 20 * i);
}

CASE(forked) {
  if (!fork()) arguments_case(), _exit(0);
  int status;
  CHECK(wait(&status) > 0 && status == 0);
  arguments_case();
}

CASE(refused_launches) {
  int *p = managed(1), blocks;
  cudaFuncAttributes about;
  fill<<<1, 1025>>>(p, 0);
  CHECK(cudaPeekAtLastError() == cudaErrorInvalidValue && cudaGetLastError() && !cudaGetLastError());
  bounded<<<1, 65>>>();
  CHECK(cudaGetLastError());
  tiled<<<1, 1, 48 << 10>>>(p);
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
  OK(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 60 << 10));
  tiled<<<1, 1, 60 << 10>>>(p);
  OK(cudaGetLastError() || cudaDeviceSynchronize() || cudaFuncGetAttributes(&about, tiled));
  CHECK(about.sharedSizeBytes == 1024 && about.numRegs > 0 && about.maxDynamicSharedSizeBytes == 60 << 10);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tiled, 32, 60 << 10));
  CHECK(blocks >= 1 && blocks <= 3);
}

CASE(cooperative) {
  int *p = managed(4);
  for (int i = 0; i < 4; i++) p[i] = i;
  void *arguments[] = {&p};
  OK(cudaLaunchCooperativeKernel((void *)rotate, 4, 32, arguments) || cudaDeviceSynchronize());
  CHECK(p[0] == 1 && p[3] == 0);
  CHECK(cudaLaunchCooperativeKernel((void *)rotate, 1 << 20, 32, arguments) == cudaErrorCooperativeLaunchTooLarge);
}

CASE(limits) {
  int *p = managed(1);
  void **block = managed<void *>(1);
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 32 << 10) || cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  *p = 1;
  recurse<<<1, 1>>>(p, 200);
  allocate<<<1, 1>>>(block, 16 << 20);
  OK(cudaDeviceSynchronize());
  CHECK(*p == 200 && *block);
  allocate<<<1, 1>>>(block, 64 << 20);
  OK(cudaDeviceSynchronize());
  CHECK(!*block);
}

CASE(printing) {
  printf("before\n");
  say<<<1, 1>>>(7);
  OK(cudaDeviceSynchronize());
  printf("after\n");
}

static void fails_with(cudaError_t expected) {
  int *p;
  CHECK(cudaDeviceSynchronize() == expected && cudaGetLastError() == expected && cudaMalloc(&p, 4) == expected);
}

CASE(assertion) { stop<<<1, 1>>>(1), fails_with(cudaErrorAssert); }
CASE(trap) { stop<<<1, 1>>>(2), fails_with(cudaErrorLaunchFailure); }
CASE(wild) { fill<<<1, 5>>>(managed(4), 1), fails_with(cudaErrorIllegalAddress); }
CASE(misaligned) { fill<<<1, 1>>>((int *)(managed<char>(8) + 1), 1), fails_with(cudaErrorMisalignedAddress); }
CASE(deep_recursion) { recurse<<<1, 1>>>(managed(1), 200), fails_with(cudaErrorIllegalAddress); }
CASE(wild_and_never_waited_for) { fill<<<1, 5>>>(managed(4), 1); }
CASE(hosts_pointer) { static int own; fill<<<1, 1>>>(&own, 1), cudaDeviceSynchronize(); }
CASE(unsupported) { cudaGraph_t graph; CHECK(cudaGraphCreate(&graph, 0) == cudaErrorNotSupported); }
CASE(endless) { wait_for<<<1, 1>>>(managed(1)), printf("%d\n", getpid()), fflush(stdout), cudaDeviceSynchronize(); }
CASE(killed) { abort(); }

__global__ void count_with_the_host(int *p) {
  for (int i = 0; i < 100000; i++) atomicAdd_system(p, 1);
  atomicAdd_system(p + 1, 1);
}

CASE(system_atomics) {
  int *counts, own = 0;
  OK(cudaMallocManaged(&counts, 8));
  counts[0] = counts[1] = 0;
  count_with_the_host<<<1, 8>>>(counts);
  for (; __atomic_load_n(counts + 1, __ATOMIC_RELAXED) < 8; own++) __atomic_fetch_add(counts, 1, __ATOMIC_RELAXED);
  OK(cudaDeviceSynchronize());
  CHECK(counts[0] == own + 800000);
}

__global__ void write_together(int *p) { *p = threadIdx.x; }

CASE(race) {
  int *p;
  OK(cudaMalloc(&p, 4));
  write_together<<<1, 2>>>(p);
  cudaDeviceSynchronize();
}

CASE(registered_copies) {
  alignas(4096) static int own[1024];
  int *seen, *device;
  OK(cudaHostRegister(own, sizeof own, cudaHostRegisterMapped) || cudaHostGetDevicePointer(&seen, own, 0));
  OK(cudaMalloc(&device, 4));
  fill<<<1, 1>>>(device, 5);
  OK(cudaMemcpy(seen, device, 4, cudaMemcpyDefault) || cudaMemset(seen + 1, 1, 4) || cudaDeviceSynchronize());
  CHECK(own[0] == 5 && own[1] == 0x01010101);
  own[2] = 7;
  OK(cudaMemcpy(device, seen + 2, 4, cudaMemcpyDefault) || cudaMemcpy(own, device, 4, cudaMemcpyDefault));
  CHECK(own[0] == 7);
}

__global__ void set_byte_when_told(volatile int *flag, char *p) { for (*flag = 1; *flag != 2;) {} *p = 1; }

CASE(stores_beside_a_kernels) {
  alignas(4096) static char own[4096];
  char *seen;
  volatile int *flag;
  OK(cudaHostRegister(own, sizeof own, cudaHostRegisterMapped) || cudaHostGetDevicePointer(&seen, own, 0));
  OK(cudaMallocHost((void **)&flag, 4));
  *flag = 0;
  set_byte_when_told<<<1, 1>>>(flag, seen);
  while (!*flag) {}
  own[1] = 2, *flag = 2;
  OK(cudaDeviceSynchronize());
  CHECK(own[0] == 1 && own[1] == 2);
}

__global__ void wild_after(long nanoseconds, int *p) {
  long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  while (now - start < nanoseconds);
  p[4] = 1;
}

CASE(wild_long_after_the_end) { wild_after<<<1, 1>>>(6'000'000'000, managed(4)); }
