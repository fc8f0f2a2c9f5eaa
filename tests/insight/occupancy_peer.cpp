// NVIDIA's calculator on NVIDIA's description of each GPU. It reads lines of "architecture
// registers shared barriers threads", and answers with resident blocks and the most warps.
#include <cstdio>
#include <cuda/devices>
#include <cuda_occupancy.h>

int main() {
  int architecture, registers, shared, barriers, threads;
  while (scanf("%d %d %d %d %d", &architecture, &registers, &shared, &barriers, &threads) == 5) {
    auto gpu = cuda::arch_traits_for(cuda::compute_capability{architecture});
    cudaOccDeviceProp device;
    device.computeMajor = architecture / 10;
    device.computeMinor = architecture % 10;
    device.maxThreadsPerBlock = gpu.max_threads_per_block;
    device.maxThreadsPerMultiprocessor = gpu.max_threads_per_multiprocessor;
    device.regsPerBlock = gpu.max_registers_per_block;
    device.regsPerMultiprocessor = gpu.max_registers_per_multiprocessor;
    device.warpSize = gpu.warp_size;
    device.sharedMemPerBlock = gpu.max_shared_memory_per_block;
    device.sharedMemPerMultiprocessor = gpu.max_shared_memory_per_multiprocessor;
    device.reservedSharedMemPerBlock = gpu.reserved_shared_memory_per_block;
    device.numSms = 1;
    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = 1024;
    kernel.numRegs = registers;
    kernel.sharedSizeBytes = shared;
    kernel.numBlockBarriers = barriers;
    cudaOccDeviceState state;
    cudaOccResult result;
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, threads, 0))
      return 1;
    printf("%d %d\n", result.activeBlocksPerMultiprocessor, gpu.max_warps_per_multiprocessor);
  }
}
