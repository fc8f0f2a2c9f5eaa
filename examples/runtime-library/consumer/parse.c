#include <gpuintrin.h>
#include <stdlib.h>

__gpu_kernel void parse(const char (*words)[16], int *numbers) {
  numbers[__gpu_thread_id_x()] = atoi(words[__gpu_thread_id_x()]);
}
