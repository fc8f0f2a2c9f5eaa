#include "numbers.h"

#if __STDC_VERSION__ != 201112 || !defined __STRICT_ANSI__ || defined HOST_FLAG
#error wrong flags
#endif
#if __CUDA_ARCH__ == 900
#include "only_sm_90.h"
#endif

_Static_assert(sizeof GREETING == sizeof "it's $5", "");

int arch_of_c_library(void) { return 1000000 + __CUDA_ARCH__; }
