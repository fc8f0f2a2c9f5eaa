// Each thread records what it sees, so that the builds by clang and by nvcc can be compared.
#include <string.h>

struct Record {
  unsigned long long *at;
  template <class T> __device__ __noinline__ void add(int line, T value) {
    unsigned long long bits = 0;
    memcpy(&bits, &value, sizeof value);
    *at++ = line * 100 + sizeof value;
    *at++ = bits;
  }
};
#define SEE(...) record.add(__LINE__, (__VA_ARGS__));
#define KERNEL(name)                                                                               \
  __device__ __forceinline__ void name##_body(Record &record, int t, unsigned *global);            \
  extern "C" __global__ void __launch_bounds__(64) name(unsigned long long *out, unsigned *global) { \
    int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;                   \
    Record record = {out + 512 * (blockIdx.y * 64 + t)};                                           \
    name##_body(record, t, global + 1024 * blockIdx.y);                                            \
  }                                                                                                \
  __device__ __forceinline__ void name##_body(Record &record, int t, unsigned *global)
