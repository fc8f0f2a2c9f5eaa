/* A libcuda.so.1 with no GPU behind it. It is compiled against NVIDIA's header and reached through
 * the real cuda-bindings, so it shows that the loader's calls are well formed, and what they say.
 * $VERSION is its CUDA version, $FREE its free MiB, and $FAIL a status for cuCtxSynchronize. A launch
 * of 13 blocks faults, and as on a GPU nothing works afterwards. */
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int contexts, fault;
#define IN_CONTEXT(...) { if (!contexts) return CUDA_ERROR_INVALID_CONTEXT; if (fault) return fault; __VA_ARGS__; fflush(stdout); return 0; }
static long setting(const char *name, long usual) { return getenv(name) ? atol(getenv(name)) : usual; }

CUresult cuInit(unsigned flags) { return getenv("NO_DEVICE") ? CUDA_ERROR_NO_DEVICE : 0; }
CUresult cuDriverGetVersion(int *version) { return *version = setting("VERSION", CUDA_VERSION), 0; }
CUresult cuDeviceTotalMem(size_t *size, CUdevice device) { return *size = 16ull << 30, 0; }
CUresult cuDeviceGetCount(int *count) { return *count = 1, 0; }
CUresult cuDeviceGet(CUdevice *device, int index) { return *device = index, 0; }
CUresult cuDeviceGetName(char *name, int size, CUdevice device) { return strcpy(name, "Stand-in"), 0; }
CUresult cuGetErrorString(CUresult error, const char **text) { return *text = "the cause", 0; }
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice device) {
  switch (which) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return *value = setting("MAJOR", 8), 0;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return *value = setting("MINOR", 6), 0;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return *value = 64, 0;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return *value = 2048, 0;
  case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID: return *value = 1, 0;
  default: return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) { return *context = (CUcontext)&contexts, fault; }
CUresult cuCtxSetCurrent(CUcontext context) { return contexts = context == (CUcontext)&contexts, 0; }
CUresult cuDevicePrimaryCtxReset(CUdevice device) { return contexts = 0; }
CUresult cuDevicePrimaryCtxRelease(CUdevice device) { return puts("release"), fflush(stdout); }
CUresult cuCtxSetLimit(CUlimit limit, size_t size) IN_CONTEXT(printf("limit %d %zu\n", limit, size))
CUresult cuCtxSynchronize(void) { return setting("FAIL", fault); }

CUresult cuMemGetInfo(size_t *left, size_t *total) IN_CONTEXT(*total = 16ull << 30, *left = setting("FREE", 16 << 10) << 20)
CUresult cuMemAlloc(CUdeviceptr *address, size_t size) IN_CONTEXT(*address = (CUdeviceptr)malloc(size))
CUresult cuMemFree(CUdeviceptr address) IN_CONTEXT(free((void *)address))
CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t n) IN_CONTEXT(memcpy((void *)to, from, n))
CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t n) IN_CONTEXT(memcpy(to, (void *)from, n))

CUresult cuModuleLoadData(CUmodule *module, const void *image)
    IN_CONTEXT(printf("load %s\n", *(const char *)image == 0x50 ? "fatbin" : *(const char *)image == 0x7f ? "cubin" : "ptx"))
CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name) {
  static int exit_record[2];
  if (strcmp(name, "__ptxtool_exit")) return CUDA_ERROR_NOT_FOUND;
  return *address = (CUdeviceptr)exit_record, *size = sizeof exit_record, 0;
}

static const struct CUfunc_st { const char *name; size_t count; } kernels[] = {
    {"_begin", 3}, {"_start", 4}, {"_end", 0}, {"pair", 2}};

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  for (int i = 0; i < 4; i++)
    if (!strcmp(name, kernels[i].name)) return *function = (CUfunction)&kernels[i], 0;
  return CUDA_ERROR_NOT_FOUND;
}
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int value)
    IN_CONTEXT(printf("attribute %d %d\n", which, value))

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                        CUstream stream, void **arguments, void **extra) {
  if (!contexts || extra) return CUDA_ERROR_INVALID_VALUE;
  printf("%s %u %u %u", function->name, grid_x * grid_y * grid_z, block_x * block_y * block_z, shared);
  if (grid_x == 13) fault = CUDA_ERROR_ILLEGAL_ADDRESS;
  if (function->count == 2) memcpy(*(void **)arguments[1], arguments[0], 8);
  if (function->count == 3) printf(" %s", (*(char ***)arguments[1])[1]);
  if (function->count == 4) **(int **)arguments[3] = 40 + *(int *)arguments[0];
  puts("");
  if (getenv("WAIT") && function->count == 4) fflush(stdout), getchar();
  return 0;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) IN_CONTEXT(*event = malloc(1))
CUresult cuEventRecord(CUevent event, CUstream stream) IN_CONTEXT()
CUresult cuEventElapsedTime(float *time, CUevent start, CUevent end) IN_CONTEXT(*time = 250)

#define ENTRY(name) if (!strcmp(symbol, #name)) *function = (void *)name;
CUresult cuGetProcAddress(const char *symbol, void **function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *status) {
  *function = 0;
  if (version > setting("VERSION", CUDA_VERSION)) return CUDA_ERROR_INVALID_VALUE;
  ENTRY(cuInit) ENTRY(cuDriverGetVersion) ENTRY(cuGetErrorString) ENTRY(cuDeviceGetCount)
  ENTRY(cuDeviceGet) ENTRY(cuDeviceGetName) ENTRY(cuDeviceGetAttribute) ENTRY(cuDeviceTotalMem)
  ENTRY(cuDevicePrimaryCtxRetain) ENTRY(cuDevicePrimaryCtxReset) ENTRY(cuDevicePrimaryCtxRelease)
  ENTRY(cuCtxSetCurrent) ENTRY(cuCtxSetLimit)
  ENTRY(cuCtxSynchronize) ENTRY(cuMemGetInfo) ENTRY(cuMemAlloc) ENTRY(cuMemFree)
  ENTRY(cuMemcpyHtoD) ENTRY(cuMemcpyDtoH) ENTRY(cuModuleLoadData) ENTRY(cuModuleGetGlobal)
  ENTRY(cuModuleGetFunction) ENTRY(cuFuncSetAttribute)
  ENTRY(cuLaunchKernel) ENTRY(cuEventCreate) ENTRY(cuEventRecord) ENTRY(cuEventElapsedTime)
  return 0;
}
