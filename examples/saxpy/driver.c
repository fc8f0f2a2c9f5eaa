#include "driver.h"

#include <dlfcn.h>

#define FIND(name) (*(void **)&driver->name = dlsym(library, #name))

bool open_driver(struct Driver *driver) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  return library && FIND(cuInit) && FIND(cuDeviceGet) && FIND(cuDevicePrimaryCtxRetain) &&
         FIND(cuCtxSetCurrent) && FIND(cuModuleLoadData) && FIND(cuModuleGetFunction) &&
         FIND(cuMemAlloc_v2) && FIND(cuMemcpyHtoD_v2) && FIND(cuMemcpyDtoH_v2) &&
         FIND(cuLaunchKernel) && FIND(cuGetErrorName) && driver->cuInit(0) == 0;
}
