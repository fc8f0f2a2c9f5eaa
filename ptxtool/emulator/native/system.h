// The little that the emulator needs of the host's C library, whose headers may not be installed.
#pragma once

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;
typedef long s64;

void *calloc(u64, u64), *realloc(void *, u64), free(void *);
void *memset(void *, int, u64), *memcpy(void *, const void *, u64);
void *memmove(void *, const void *, u64);
void *mmap(void *, u64, int, int, int, s64);
int munmap(void *, u64), madvise(void *, u64, int), sched_yield(void);
int clock_gettime(int, s64 *);
int _setjmp(void *);
[[noreturn]] void _longjmp(void *, int);

#define INLINE static inline __attribute__((always_inline))
#define EXPORT __attribute__((visibility("default")))
#ifdef INLINED
#define HOT __attribute__((always_inline))
#else
#define HOT EXPORT  // quick code calls such a function, and hot code inlines it
#endif
#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define ROUNDED_UP(size, unit) (((size) + (unit) - 1) / (unit) * (unit))
#define FOR_EACH_BIT(bit, mask) \
  for (u32 rest_ = (mask), bit; rest_ && (bit = __builtin_ctz(rest_), 1); rest_ &= rest_ - 1)
