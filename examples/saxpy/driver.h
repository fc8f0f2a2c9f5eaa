/* The few calls of NVIDIA's driver API that this program needs. They are looked up when it runs,
 * so it builds and starts on a machine with no driver. With a CUDA toolkit, use <cuda.h>. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef unsigned long long DevicePointer;

struct Driver {
  int (*cuInit)(unsigned flags);
  int (*cuDeviceGet)(int *device, int ordinal);
  int (*cuDevicePrimaryCtxRetain)(void **context, int device);
  int (*cuCtxSetCurrent)(void *context);
  int (*cuModuleLoadData)(void **module, const void *image);
  int (*cuModuleGetFunction)(void **function, void *module, const char *name);
  int (*cuMemAlloc_v2)(DevicePointer *address, size_t size);
  int (*cuMemcpyHtoD_v2)(DevicePointer to, const void *from, size_t size);
  int (*cuMemcpyDtoH_v2)(void *to, DevicePointer from, size_t size);
  int (*cuLaunchKernel)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        void *stream, void **arguments, void **extra);
  int (*cuGetErrorName)(int error, const char **name);
};

/* False if there is no driver or no GPU. */
bool open_driver(struct Driver *driver);
