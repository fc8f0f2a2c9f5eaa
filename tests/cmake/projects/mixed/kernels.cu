#include "numbers.h"

#if FROM_LIBRARY != 7 || __cplusplus != 202002 || defined HOST_FLAG || defined GREETING
#error wrong flags
#endif

API int generated();
API int shared();
API int interface();

extern "C" __global__ void report(volatile int *out) {
  out[0] = arch_of_c_library();
  out[1] = arch_of_cuda_library();
  out[2] = 3000000 + __CUDA_ARCH__;
  out[3] = generated();
  out[4] = shared();
  out[5] = interface();
}
