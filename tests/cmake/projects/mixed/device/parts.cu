extern "C" __device__ int arch_of_cuda_library() { return 2000000 + __CUDA_ARCH__; }
