#include <numbers.h>

__attribute__((nvptx_kernel)) void own(int *out) { *out = arch_of_c_library() + FROM_LIBRARY; }
