/* Lines are compared as numbers: within a few units in the last place of the type that they name. */
#include "check.h"
#include <complex.h>
#include <math.h>

static volatile double inputs[] = {0.0, -0.0, 0.3, -0.75, 1, 2.5, -3.5, 20.25, INFINITY, -INFINITY, NAN};

static void show(const char *name, double as_float, double as_double, double as_long_double) {
  printf("float %s %.9g\ndouble %s %.17g %.17g\n", name, as_float, name, as_double, as_long_double);
}
#define SHOW(name, ...) show(#name, name##f(__VA_ARGS__), name(__VA_ARGS__), name##l(__VA_ARGS__));

static void unary(double x) {
  SHOW(acos, x) SHOW(acosh, x) SHOW(asin, x) SHOW(asinh, x) SHOW(atan, x) SHOW(atanh, x)
  SHOW(cbrt, x) SHOW(ceil, x) SHOW(cos, x) SHOW(cosh, x) SHOW(erf, x) SHOW(erfc, x / 4)
  SHOW(exp, x) SHOW(exp2, x) SHOW(exp10, x) SHOW(expm1, x) SHOW(fabs, x) SHOW(floor, x)
  SHOW(lgamma, x) SHOW(log, x) SHOW(log10, x) SHOW(log1p, x) SHOW(log2, x) SHOW(logb, x)
  SHOW(nearbyint, x) SHOW(rint, x) SHOW(round, x) SHOW(sin, x) SHOW(sinh, x) SHOW(sqrt, x)
  SHOW(tan, x) SHOW(tanh, x) SHOW(tgamma, x) SHOW(trunc, x)
  SHOW(ldexp, x, 3) SHOW(scalbn, x, -2) SHOW(scalbln, x, 1L << 40)
  printf("double classes %d %d %d\n", fpclassify(x), !!signbit(x), fpclassify((long double)x));
  if (!isfinite(x)) return;
  SHOW(lrint, x) SHOW(llrint, x) SHOW(lround, x) SHOW(llround, x)
  int exponent, sign;
  double whole, sine, cosine, fraction = modf(x, &whole), mantissa = frexp(x, &exponent);
  sincos(x, &sine, &cosine);
  lgamma_r(x, &sign);
  printf("double parts %.17g %g %.17g %d %.17g %.17g %d\n", fraction, whole, mantissa, exponent, sine, cosine, sign);
  printf("double next %d %d\n", nexttowardf(x, (float)x + 1e-12L) > (float)x, nextafter(x, -9) < x);
}

static void binary(double x, double y) {
  SHOW(atan2, x, y) SHOW(fdim, x, y) SHOW(hypot, x, y) SHOW(fma, x, y, 100)
  if (y) {
    SHOW(fmax, x, y) SHOW(fmin, x, y) SHOW(copysign, x, y)
  }
  printf("double divide %.17g %.17g %.17g\n", fmod(x, y), remainder(x, y), pow(x, y));
}

/* C says only that a result with one infinite part is infinite, whatever the other part is. */
static void show_complex(const char *name, double complex z) {
  if (isinf(creal(z)) || isinf(cimag(z))) printf("%s infinite\n", name);
  else printf("%s %.17g %.17g\n", name, creal(z) + 0.0, cimag(z) + 0.0);
}

static void arithmetic(double complex a, double complex b) {
  show_complex("double product", a * b);
  show_complex("double quotient", a / b);
  show_complex("float product", (float complex)a * (float complex)b);
  show_complex("float quotient", (float complex)a / (float complex)b);
}

int main(void) {
  for (size_t i = 0; i < COUNT(inputs); i++) {
    unary(inputs[i]);
    for (size_t j = 0; j < COUNT(inputs); j++) binary(inputs[i], inputs[j]);
  }

  static volatile double parts[] = {0, 1.5, -4, INFINITY, NAN};
  for (int i = 0; i < 625; i++)
    arithmetic(__builtin_complex(parts[i % 5], parts[i / 5 % 5]),
               __builtin_complex(parts[i / 25 % 5], parts[i / 125]));
  static volatile double scales[] = {1e-310, 1e-160, 1, 1e160, 3e307};
  for (size_t i = 0; i < COUNT(scales); i++)
    show_complex("double scaled", (3 + 4 * I) * scales[i] / ((1 - 2 * I) * scales[i]));

  volatile double complex z = 0.5 - 1.25 * I;
#define COMPLEX(name) show_complex("double " #name, name(z)), show_complex("float " #name, name##f(z));
  COMPLEX(cabs) COMPLEX(carg) COMPLEX(cexp) COMPLEX(clog) COMPLEX(csqrt) COMPLEX(csin) COMPLEX(ctanh)
  COMPLEX(cacos) COMPLEX(catan)
  show_complex("double cpow", cpow(z, z));
}
