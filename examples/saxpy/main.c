#include <stdio.h>
#include <stdlib.h>

#include "driver.h"
#include "kernels_image.h" /* from pyptx_embed */

enum { COUNT = 1000, BLOCK = 128, GRID = (COUNT + BLOCK - 1) / BLOCK };

static struct Driver cuda;

static void check(int error) {
  const char *name = NULL;
  if (!error) return;
  cuda.cuGetErrorName(error, &name);
  fprintf(stderr, "saxpy: the driver says %s (%d)\n", name ? name : "error", error);
  exit(1);
}

static DevicePointer upload(const void *data, size_t size) {
  DevicePointer address;
  check(cuda.cuMemAlloc_v2(&address, size));
  check(cuda.cuMemcpyHtoD_v2(address, data, size));
  return address;
}

static void launch(void *module, const char *name, void **arguments) {
  void *kernel;
  check(cuda.cuModuleGetFunction(&kernel, module, name));
  check(cuda.cuLaunchKernel(kernel, GRID, 1, 1, BLOCK, 1, 1, 0, NULL, arguments, NULL));
}

int main(void) {
  printf("This program holds a fatbin of %zu bytes.\n", kernels_image_size);
  if (!open_driver(&cuda)) {
    puts("There is no NVIDIA GPU here. 'ptxtool run' starts this program with an emulated one.");
    return 1;
  }

  int device;
  void *context, *module;
  check(cuda.cuDeviceGet(&device, 0));
  check(cuda.cuDevicePrimaryCtxRetain(&context, device));
  check(cuda.cuCtxSetCurrent(context));
  check(cuda.cuModuleLoadData(&module, kernels_image));

  int n = COUNT;
  float a = 2, x[COUNT], y[COUNT], total = 0;
  for (int i = 0; i < n; i++) x[i] = (float)i, y[i] = 1;
  DevicePointer gpu_x = upload(x, sizeof x), gpu_y = upload(y, sizeof y);
  DevicePointer gpu_total = upload(&total, sizeof total);
  launch(module, "saxpy", (void *[]){&n, &a, &gpu_x, &gpu_y});
  launch(module, "sum", (void *[]){&n, &gpu_y, &gpu_total});
  check(cuda.cuMemcpyDtoH_v2(&total, gpu_total, sizeof total));

  printf("The first %d odd numbers add up to %.0f.\n", n, total);
  return total == (float)(n * n) ? 0 : 1;
}
