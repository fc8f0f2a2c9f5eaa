#include <assert.h>
#include <gpuintrin.h>

#include "numbers.h"

#ifdef NDEBUG
#error assert has to work in the builds that run tests
#endif

int per_config(void);

int main(int argc, char **argv) {
  assert(__gpu_num_blocks_x() == 2 && __gpu_num_threads_x() == 3);
  assert(argc == 4 && argv[1][0] == 0 && argv[2][1] == ';');
  assert(square(FROM_LIBRARY) == 49 && from_parent() == 14 && from_sibling() == 5);
  assert(arch_of_c_library() == 1000800 && per_config() == 2);
  return 0;
}
