/* <math.h> on NVIDIA's libdevice. long double is double. */

#define INLINE __attribute__((always_inline))

/* Each shape defines `name` on type T as a call of `target`, which works on type Real. */
#define FORWARD(R, name, target, parameters, arguments) \
  INLINE R name parameters { return target arguments; }
#define UNARY(name, target, T, Real) \
  Real target(Real);                 \
  FORWARD(T, name, target, (T x), (x))
#define BINARY(name, target, T, Real) \
  Real target(Real, Real);            \
  FORWARD(T, name, target, (T x, T y), (x, y))
#define TERNARY(name, target, T, Real) \
  Real target(Real, Real, Real);       \
  FORWARD(T, name, target, (T x, T y, T z), (x, y, z))
#define SCALING(name, target, T, Real) \
  Real target(Real, int);              \
  FORWARD(T, name, target, (T x, int exponent), (x, exponent))
#define OF_ORDER(name, target, T, Real) \
  Real target(int, Real);               \
  FORWARD(T, name, target, (int order, T x), (order, x))

#define EACH_TYPE(SHAPE, name)                 \
  SHAPE(name##f, __nv_##name##f, float, float) \
  SHAPE(name, __nv_##name, double, double)     \
  SHAPE(name##l, __nv_##name, long double, double)

EACH_TYPE(UNARY, acos)
EACH_TYPE(UNARY, acosh)
EACH_TYPE(UNARY, asin)
EACH_TYPE(UNARY, asinh)
EACH_TYPE(UNARY, atan)
EACH_TYPE(UNARY, atanh)
EACH_TYPE(UNARY, cbrt)
EACH_TYPE(UNARY, ceil)
EACH_TYPE(UNARY, cos)
EACH_TYPE(UNARY, cosh)
EACH_TYPE(UNARY, erf)
EACH_TYPE(UNARY, erfc)
EACH_TYPE(UNARY, exp)
EACH_TYPE(UNARY, exp10)
EACH_TYPE(UNARY, exp2)
EACH_TYPE(UNARY, expm1)
EACH_TYPE(UNARY, fabs)
EACH_TYPE(UNARY, floor)
EACH_TYPE(UNARY, j0)
EACH_TYPE(UNARY, j1)
EACH_TYPE(UNARY, log)
EACH_TYPE(UNARY, log10)
EACH_TYPE(UNARY, log1p)
EACH_TYPE(UNARY, log2)
EACH_TYPE(UNARY, logb)
EACH_TYPE(UNARY, nearbyint)
EACH_TYPE(UNARY, rint)
EACH_TYPE(UNARY, round)
EACH_TYPE(UNARY, sin)
EACH_TYPE(UNARY, sinh)
EACH_TYPE(UNARY, tan)
EACH_TYPE(UNARY, tanh)
EACH_TYPE(UNARY, tgamma)
EACH_TYPE(UNARY, trunc)
EACH_TYPE(UNARY, y0)
EACH_TYPE(UNARY, y1)
EACH_TYPE(BINARY, atan2)
EACH_TYPE(BINARY, copysign)
EACH_TYPE(BINARY, fdim)
EACH_TYPE(BINARY, fmax)
EACH_TYPE(BINARY, fmin)
EACH_TYPE(BINARY, fmod)
EACH_TYPE(BINARY, hypot)
EACH_TYPE(BINARY, nextafter)
EACH_TYPE(BINARY, pow)
EACH_TYPE(BINARY, remainder)
EACH_TYPE(TERNARY, fma)
EACH_TYPE(SCALING, ldexp)
EACH_TYPE(SCALING, scalbn)
EACH_TYPE(OF_ORDER, jn)
EACH_TYPE(OF_ORDER, yn)

enum { FP_NAN, FP_INFINITE, FP_ZERO, FP_SUBNORMAL, FP_NORMAL }; /* as in <math.h> */

int signgam;

/* Any exponent beyond this overflows or underflows every number. */
static int clamped(long exponent) {
  return exponent < -9999 ? -9999 : exponent > 9999 ? 9999 : exponent;
}

/* The gamma function is negative at -0, and between each odd negative integer and the one above. */
static int sign_of_gamma(double x) {
  double below = __builtin_floor(x), half = below / 2;
  return __builtin_signbit(x) && (x == 0 || (x != below && half > __builtin_floor(half))) ? -1 : 1;
}

/* The rest. `f` is C's suffix for T, and `nv` is libdevice's for Real. */
#define IRREGULAR(T, f, Real, nv)                                                       \
  int __nv_ilogb##nv(Real);                                                             \
  long long __nv_llrint##nv(Real), __nv_llround##nv(Real);                              \
  Real __nv_frexp##nv(Real, int *), __nv_modf##nv(Real, Real *), __nv_lgamma##nv(Real); \
  Real __nv_remquo##nv(Real, Real, int *);                                              \
  void __nv_sincos##nv(Real, Real *, Real *);                                           \
  FORWARD(int, ilogb##f, __nv_ilogb##nv, (T x), (x))                                    \
  FORWARD(long, lrint##f, __nv_llrint##nv, (T x), (x))                                  \
  FORWARD(long, lround##f, __nv_llround##nv, (T x), (x))                                \
  FORWARD(long long, llrint##f, __nv_llrint##nv, (T x), (x))                            \
  FORWARD(long long, llround##f, __nv_llround##nv, (T x), (x))                          \
  FORWARD(T, sqrt##f, __builtin_sqrt##nv, (T x), (x))                                   \
  FORWARD(T, nan##f, __builtin_nan##nv, (const char *tag), (""))                        \
  FORWARD(T, frexp##f, __nv_frexp##nv, (T x, int *exponent), (x, exponent))             \
  FORWARD(T, remquo##f, __nv_remquo##nv, (T x, T y, int *quotient), (x, y, quotient))   \
  FORWARD(T, scalbln##f, __nv_scalbn##nv, (T x, long n), (x, clamped(n)))               \
  FORWARD(int, finite##f, __builtin_isfinite, (T x), (x))                               \
  FORWARD(int, __signbit##f, __builtin_signbit, (T x), (x))                             \
  FORWARD(int, __fpclassify##f, __builtin_fpclassify, (T x),                            \
          (FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x))                   \
  INLINE T modf##f(T x, T *whole) {                                                     \
    Real part, fraction = __nv_modf##nv(x, &part);                                      \
    *whole = part;                                                                      \
    return fraction;                                                                    \
  }                                                                                     \
  INLINE void sincos##f(T x, T *sine, T *cosine) {                                      \
    Real s, c;                                                                          \
    __nv_sincos##nv(x, &s, &c);                                                         \
    *sine = s, *cosine = c;                                                             \
  }                                                                                     \
  INLINE T nexttoward##f(T x, long double y) {                                          \
    if (x == y || __builtin_isunordered(x, y)) return x == y ? y : x + y;               \
    return __nv_nextafter##nv(x, x < y ? __builtin_inf() : -__builtin_inf());           \
  }                                                                                     \
  INLINE T lgamma##f##_r(T x, int *sign) {                                              \
    *sign = sign_of_gamma(x);                                                           \
    return __nv_lgamma##nv(x);                                                          \
  }                                                                                     \
  INLINE T lgamma##f(T x) { return lgamma##f##_r(x, &signgam); }

IRREGULAR(float, f, float, f)
IRREGULAR(double, , double, )
IRREGULAR(long double, l, double, )
