// Declared for kernels and the host alike, to agree with the headers that the prelude includes.
#pragma clang force_cuda_host_device begin
#include_next <assert.h>
#pragma clang force_cuda_host_device end
