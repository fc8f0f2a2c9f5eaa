// The mathematical functions that CUDA adds to those of <math.h>.
#pragma once
#include "libdevice.h"

#define __PTX_MATH(arity, name)                 \
  __PTX_WRAP##arity(double, name, name, double) \
  __PTX_WRAP##arity(float, name##f, name##f, float)
#define __PTX_MATH1(name)                                   \
  __PTX_MATH(1, name)                                       \
  __PTX_INLINE float name(float x) { return name##f(x); }   \
  template <class Integer, class = decltype(Integer() % 2)> \
  __PTX_INLINE double name(Integer x) { return name((double)x); }
__PTX_MATH1(rsqrt)
__PTX_MATH1(rcbrt)
__PTX_MATH1(sinpi)
__PTX_MATH1(cospi)
__PTX_MATH1(erfinv)
__PTX_MATH1(erfcinv)
__PTX_MATH1(erfcx)
__PTX_MATH1(normcdf)
__PTX_MATH1(normcdfinv)
__PTX_MATH1(cyl_bessel_i0)
__PTX_MATH1(cyl_bessel_i1)
__PTX_MATH(2, rhypot)
__PTX_MATH(3, norm3d)
__PTX_MATH(3, rnorm3d)
__PTX_MATH(4, norm4d)
__PTX_MATH(4, rnorm4d)
#undef __PTX_MATH1
#undef __PTX_MATH

#define __PTX_MATH_ON_POINTERS(T, f)                                               \
  __PTX_WRAP(void, sincospi##f, sincospi##f, (T x, T *sin, T *cos), (x, sin, cos)) \
  __PTX_WRAP(T, norm##f, norm##f, (int count, const T *values), (count, values))   \
  __PTX_WRAP(T, rnorm##f, rnorm##f, (int count, const T *values), (count, values))
__PTX_MATH_ON_POINTERS(double, )
__PTX_MATH_ON_POINTERS(float, f)
#undef __PTX_MATH_ON_POINTERS

__PTX_WRAP(void, sincos, sincosf, (float x, float *sin, float *cos), (x, sin, cos))
__PTX_INLINE void sincospi(float x, float *sin, float *cos) { sincospif(x, sin, cos); }
__PTX_INLINE float fdividef(float a, float b) { return a / b; }

// Mixed arguments are converted as they would be by +. Floating-point ones ignore a NaN.
#define __PTX_EXTREME(name, A, B)                                   \
  __PTX_ANYWHERE static inline decltype(A() + B()) name(A a, B b) { \
    typedef decltype(a + b) T;                                      \
    return __ptx_##name(T(a), T(b));                                \
  }
#define __PTX_EXTREME_PAIR(name, A, B) \
  __PTX_EXTREME(name, A, A)            \
  __PTX_EXTREME(name, A, B)            \
  __PTX_EXTREME(name, B, A)            \
  __PTX_EXTREME(name, B, B)
#define __PTX_EXTREMES(name, wins)                                                 \
  template <class T> __PTX_ANYWHERE static inline T __ptx_##name(T a, T b) {       \
    return b wins a ? b : a;                                                       \
  }                                                                                \
  __PTX_ANYWHERE static inline float __ptx_##name(float a, float b) {              \
    return __builtin_f##name##f(a, b);                                             \
  }                                                                                \
  __PTX_ANYWHERE static inline double __ptx_##name(double a, double b) {           \
    return __builtin_f##name(a, b);                                                \
  }                                                                                \
  __PTX_EXTREME_PAIR(name, int, uint)                                              \
  __PTX_EXTREME_PAIR(name, long, ulong)                                            \
  __PTX_EXTREME_PAIR(name, __ptx_llong, __ptx_ullong)                              \
  __PTX_EXTREME_PAIR(name, float, double)                                          \
  __PTX_INLINE uint u##name(uint a, uint b) { return name(a, b); }                 \
  __PTX_INLINE long long ll##name(long long a, long long b) { return name(a, b); } \
  __PTX_INLINE __ptx_ullong ull##name(__ptx_ullong a, __ptx_ullong b) { return name(a, b); }
typedef long long __ptx_llong;
typedef unsigned long long __ptx_ullong;
__PTX_EXTREMES(min, <)
__PTX_EXTREMES(max, >)
#undef __PTX_EXTREMES
#undef __PTX_EXTREME_PAIR
#undef __PTX_EXTREME
