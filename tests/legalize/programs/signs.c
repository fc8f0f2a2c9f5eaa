/* Integers that look like NaNs, in floats whose sign is changed. */
int printf(const char *, ...), puts(const char *);
#define memcpy __builtin_memcpy

#define BITS(integer, x) ({ integer bits_; __auto_type x_ = (x); memcpy(&bits_, &x_, sizeof x_); bits_; })
#define SHOW(integer, x) printf("%llx ", (unsigned long long)BITS(integer, x))

#define SIGNS(name, real, integer, absolute, ...)                                                  \
  typedef real name##_lanes __attribute__((ext_vector_type(4)));                                   \
  static const integer name##_inputs[] = {__VA_ARGS__};                                            \
  __attribute__((noinline)) void name##_each(const real *in, integer *keys, real *out, int flip) { \
    const integer sign = (integer)1 << 8 * sizeof(integer) - 1;                                    \
    real x = *in;                                                                                  \
    keys[0] = BITS(integer, x) ^ sign, keys[1] = BITS(integer, x) & ~sign;                         \
    keys[2] = BITS(integer, x) | sign, keys[3] = (x < 1) + (absolute(x) < 1);                      \
    out[0] = -x, out[1] = absolute(x), out[2] = flip ? -absolute(x) : x;                           \
    for (int i = 0; i < flip; i++) x = i % 3 ? -x : absolute(x);                                   \
    out[3] = x;                                                                                    \
  }                                                                                                \
  __attribute__((noinline)) void name##_all(name##_lanes *lanes) {                                 \
    lanes[1] = -lanes[0], lanes[2] = __builtin_elementwise_abs(lanes[0]);                          \
  }                                                                                                \
  static void name(volatile int flip) {                                                            \
    name##_lanes lanes[3];                                                                         \
    memcpy(lanes, name##_inputs, sizeof *lanes), name##_all(lanes);                                \
    for (int i = 0; i < 4; i++) {                                                                  \
      integer keys[4];                                                                             \
      real out[4];                                                                                 \
      name##_each((real *)lanes + i, keys, out, flip + i);                                         \
      for (int j = 0; j < 4; j++) SHOW(integer, keys[j]), SHOW(integer, out[j]);                   \
      SHOW(integer, lanes[1][i]), SHOW(integer, lanes[2][i]), puts("");                            \
    }                                                                                              \
  }

SIGNS(singles, float, unsigned, __builtin_fabsf, -5, 0x7fc00123, 0xffc00000, 0xbf000000)
SIGNS(doubles, double, unsigned long, __builtin_fabs, -5, 0x7ff8000000000123, 0xfff8ul << 48, 1)

typedef _Float16 Halves __attribute__((ext_vector_type(2)));
typedef unsigned short Shorts __attribute__((ext_vector_type(2)));
__attribute__((noinline)) unsigned magnitudes(Halves pair) {
  return BITS(unsigned, (Shorts)pair & (unsigned short)0x7fff);
}

int main(void) {
  singles(0), singles(2), doubles(0), doubles(2);
  volatile unsigned pair = 0xfe017d02;
  volatile double zero = 0;
  printf("%x %f\n", magnitudes(BITS(Halves, pair)), __builtin_fabs(zero / zero));
}
