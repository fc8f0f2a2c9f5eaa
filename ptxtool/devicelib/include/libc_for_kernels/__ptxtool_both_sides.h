// What is declared from here to __ptxtool_host_again.h serves kernels as well as host code.

// clang's wrappers have device versions of these, and those can overload only a host function.
#define abs(...) __ptx_hidden_abs(__VA_ARGS__)
#define free(...) __ptx_hidden_free(__VA_ARGS__)
#define labs(...) __ptx_hidden_labs(__VA_ARGS__)
#define llabs(...) __ptx_hidden_llabs(__VA_ARGS__)
#define malloc(...) __ptx_hidden_malloc(__VA_ARGS__)
#define memcpy(...) __ptx_hidden_memcpy(__VA_ARGS__)
#define memset(...) __ptx_hidden_memset(__VA_ARGS__)
#define printf(...) __ptx_hidden_printf(__VA_ARGS__)
#pragma clang force_cuda_host_device begin
