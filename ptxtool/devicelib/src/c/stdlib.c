/* The parts of <stdlib.h> for which Zig's copy of musl has no C source. */
#include <inttypes.h>

#include "musl.h"

#define ARITHMETIC(T, prefix)                   \
  T prefix##abs(T n) { return n < 0 ? -n : n; } \
  prefix##div_t prefix##div(T a, T b) { return (prefix##div_t){a / b, a % b}; }
ARITHMETIC(int, )
ARITHMETIC(long, l)
ARITHMETIC(long long, ll)
ARITHMETIC(intmax_t, imax)

void *bsearch(const void *key, const void *items, size_t count, size_t size,
              int (*compare)(const void *, const void *)) {
  for (size_t low = 0, high = count; low < high;) {
    size_t middle = low + (high - low) / 2;
    char *item = (char *)items + middle * size;
    int order = compare(key, item);
    if (!order) return item;
    if (order < 0) high = middle;
    else low = middle + 1;
  }
  return 0;
}

static void swap(char *a, char *b, size_t size) {
  for (char kept; size--; a++, b++) kept = *a, *a = *b, *b = kept;
}

/* A heapsort, since a kernel has little stack and may have no heap. The first count / 2 rounds
 * build the heap, and each later one moves its top to the end. */
#define HEAPSORT(compare)                                                                   \
  char *items = base;                                                                       \
  for (size_t unbuilt = count / 2; count > 1;) {                                            \
    if (unbuilt) unbuilt--;                                                                 \
    else swap(items, items + --count * size, size);                                         \
    for (size_t at = unbuilt, child; (child = 2 * at + 1) < count; at = child) {            \
      char *parent = items + at * size, *larger = items + child * size;                     \
      if (child + 1 < count && compare(larger, larger + size) < 0) child++, larger += size; \
      if (compare(parent, larger) >= 0) break;                                              \
      swap(parent, larger, size);                                                           \
    }                                                                                       \
  }

void qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *)) {
  HEAPSORT(compare)
}

void qsort_r(void *base, size_t count, size_t size,
             int (*compare)(const void *, const void *, void *), void *context) {
#define WITH_CONTEXT(a, b) compare(a, b, context)
  HEAPSORT(WITH_CONTEXT)
}

/* rand scrambles a counter, so that threads can share it with one atomic addition. */
static const uint64_t STRIDE = 0x9e3779b97f4a7c15;
static uint64_t counter = 1;

static int scramble(uint64_t bits) {
  bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  return bits >> 33;
}

void srand(unsigned seed) { __atomic_store_n(&counter, seed, __ATOMIC_RELAXED); }
int rand(void) { return scramble(__atomic_add_fetch(&counter, STRIDE, __ATOMIC_RELAXED)); }
int rand_r(unsigned *state) { return scramble((*state += STRIDE >> 32) + STRIDE); }

/* POSIX fixes the sequence of the drand48 family. */
static uint64_t step48(uint64_t state) { return (state * 0x5deece66d + 11) & 0xffffffffffff; }
static uint64_t state48;

static uint64_t next48(void) {
  uint64_t state = __atomic_load_n(&state48, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(&state48, &state, step48(state), 1, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED)) {
  }
  return step48(state);
}

static uint64_t next48_of(unsigned short words[3]) {
  uint64_t state = step48(words[0] | (uint64_t)words[1] << 16 | (uint64_t)words[2] << 32);
  words[0] = state, words[1] = state >> 16, words[2] = state >> 32;
  return state;
}

void srand48(long seed) { state48 = (uint64_t)(uint32_t)seed << 16 | 0x330e; }
double drand48(void) { return next48() * 0x1p-48; }
long lrand48(void) { return next48() >> 17; }
long mrand48(void) { return (int32_t)(next48() >> 16); }
double erand48(unsigned short state[3]) { return next48_of(state) * 0x1p-48; }
long nrand48(unsigned short state[3]) { return next48_of(state) >> 17; }
long jrand48(unsigned short state[3]) { return (int32_t)(next48_of(state) >> 16); }
