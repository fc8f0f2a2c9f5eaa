// Declares the C library for the kernels of a .cu file as well as for its host code.
#pragma once
#pragma clang system_header

#include <__ptxtool_both_sides.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <__ptxtool_host_again.h>
extern "C" {
int abs(int);
void free(void *);
long labs(long);
long long llabs(long long);
void *malloc(size_t);
void *memcpy(void *__restrict, const void *__restrict, size_t);
void *memset(void *, int, size_t);
int printf(const char *__restrict, ...);
}

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <time.h>

#pragma clang force_cuda_host_device begin
#include <__new/placement_new_delete.h>
#pragma clang force_cuda_host_device end

// The part of <math.h> that the wrappers leave to the host.
#define __PTX_FOR_KERNELS(name) extern "C" __attribute__((device)) decltype(name) name;
#define __PTX_LONG(a, b, c, d) \
  __PTX_FOR_KERNELS(a##l) __PTX_FOR_KERNELS(b##l) __PTX_FOR_KERNELS(c##l) __PTX_FOR_KERNELS(d##l)
__PTX_LONG(acos, acosh, asin, asinh) __PTX_LONG(atan, atan2, atanh, cbrt)
__PTX_LONG(ceil, copysign, cos, cosh) __PTX_LONG(erf, erfc, exp, exp10)
__PTX_LONG(exp2, expm1, fabs, fdim) __PTX_LONG(floor, fma, fmax, fmin)
__PTX_LONG(fmod, frexp, hypot, ilogb) __PTX_LONG(ldexp, lgamma, llrint, llround)
__PTX_LONG(log, log10, log1p, log2) __PTX_LONG(logb, lrint, lround, modf)
__PTX_LONG(nan, nearbyint, nextafter, nexttoward) __PTX_LONG(pow, remainder, remquo, rint)
__PTX_LONG(round, scalbln, scalbn, sin) __PTX_LONG(sincos, sinh, sqrt, tan)
__PTX_FOR_KERNELS(tanhl) __PTX_FOR_KERNELS(tgammal) __PTX_FOR_KERNELS(truncl)
__PTX_FOR_KERNELS(finite) __PTX_FOR_KERNELS(finitef) __PTX_FOR_KERNELS(nexttowardf)
__PTX_FOR_KERNELS(lgamma_r) __PTX_FOR_KERNELS(lgammaf_r) __PTX_FOR_KERNELS(lgammal_r)
#undef __PTX_LONG
#undef __PTX_FOR_KERNELS

// NVIDIA's headers count on glibc for these.
extern "C" int __isinf(double), __isinff(float), __isinfl(long double);
extern "C" int __isnan(double), __isnanf(float), __isnanl(long double);
extern "C" int __finite(double), __finitef(float), __finitel(long double);

// What the containers call from outside libc++'s own namespace.
namespace std {
[[noreturn]] __attribute__((device)) void terminate() noexcept;
[[noreturn]] __attribute__((device)) void __throw_bad_alloc();
[[noreturn]] __attribute__((device)) static inline void __throw_bad_array_new_length() {
  __throw_bad_alloc();
}
}
