int printf(const char *, ...);

#define STEP(call) total = total * 31 + (long)(call);
#define EXERCISE(type, order)                                                      \
  __attribute__((noinline)) long exercise_##type(type *p) {                        \
    unsigned long total = 0;                                                       \
    type expected = 0;                                                             \
    __atomic_store_n(p, 100, __ATOMIC_RELEASE);                                    \
    STEP(__atomic_fetch_add(p, 7, order)) STEP(__atomic_fetch_sub(p, 120, order))  \
    STEP(__atomic_fetch_max(p, -5, order)) STEP(__atomic_fetch_min(p, -9, order))  \
    STEP(__atomic_fetch_and(p, 0x7E, order)) STEP(__atomic_fetch_or(p, 1, order))  \
    STEP(__atomic_fetch_xor(p, 0x55, order)) STEP(__atomic_fetch_nand(p, 6, order)) \
    STEP(__atomic_exchange_n(p, 42, order))                                        \
    STEP(__atomic_compare_exchange_n(p, &expected, 1, 0, order, __ATOMIC_RELAXED)) \
    STEP(__atomic_compare_exchange_n(p, &expected, 2, 0, order, __ATOMIC_ACQUIRE)) \
    STEP(__atomic_load_n(p, __ATOMIC_SEQ_CST))                                     \
    return total;                                                                  \
  }                                                                                \
  type global_##type[4];
EXERCISE(char, __ATOMIC_RELAXED)
EXERCISE(short, __ATOMIC_ACQUIRE)
EXERCISE(int, __ATOMIC_SEQ_CST)
EXERCISE(unsigned, __ATOMIC_RELEASE)
EXERCISE(long, __ATOMIC_ACQ_REL)

#define BOTH(type) \
  { type local[4]; printf("%lx %lx\n", exercise_##type(global_##type + 1), exercise_##type(local + 1)); }

float global_real = 1.5f;
__attribute__((noinline)) float add(float *p) { return __atomic_fetch_add(p, 2, __ATOMIC_SEQ_CST) + *p; }

int main(void) {
  BOTH(char) BOTH(short) BOTH(int) BOTH(unsigned) BOTH(long)
  float local = 2.5f;
  printf("%g %g\n", add(&global_real), add(&local));
  void *pointer = &local;
  printf("%d\n", __atomic_exchange_n(&pointer, 0, __ATOMIC_SEQ_CST) == &local && !pointer);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
}
