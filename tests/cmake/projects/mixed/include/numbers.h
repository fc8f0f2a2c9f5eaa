#pragma once

#ifdef __CUDA__
#define API extern "C" __device__
#else
#define API
#endif

API int arch_of_c_library(void);
API int arch_of_cuda_library(void);
API int square(int x);
API int from_parent(void);
API int from_sibling(void);
