// Complex multiplication and division, with the care for infinities that C's Annex G asks for.

namespace {

// Turns a value with an infinite part into its direction: each part is 1 or 0, signed.
template <class T> bool to_direction(T &re, T &im) {
  if (!__builtin_isinf(re) && !__builtin_isinf(im)) return false;
  re = __builtin_elementwise_copysign(T(__builtin_isinf(re) != 0), re);
  im = __builtin_elementwise_copysign(T(__builtin_isinf(im) != 0), im);
  return true;
}

template <class T> void nan_to_zero(T &re, T &im) {
  if (__builtin_isnan(re)) re = __builtin_elementwise_copysign(T(0), re);
  if (__builtin_isnan(im)) im = __builtin_elementwise_copysign(T(0), im);
}

template <class T> struct Parts {
  T re, im;
  bool is_lost() const { return __builtin_isnan(re) && __builtin_isnan(im); }
  Parts operator*(T factor) const { return {re * factor, im * factor}; }
};

template <class T> Parts<T> product(T a, T b, T c, T d) { return {a * c - b * d, a * d + b * c}; }

template <class T> Parts<T> multiply(T a, T b, T c, T d) {
  Parts<T> result = product(a, b, c, d);
  if (!result.is_lost()) return result;
  bool overflowed = __builtin_isinf(a * c) || __builtin_isinf(b * d) || __builtin_isinf(a * d) ||
                    __builtin_isinf(b * c);
  bool left_infinite = to_direction(a, b), right_infinite = to_direction(c, d);
  if (!left_infinite && !right_infinite && !overflowed) return result;
  nan_to_zero(a, b);
  nan_to_zero(c, d);
  return product(a, b, c, d) * T(__builtin_inf());
}

double power_of_two(int exponent) { return __builtin_bit_cast(double, (1023L + exponent) << 52); }

// Scales a finite value so that its larger part is near 1. Gives the exponent that was taken out.
int normalise(double &re, double &im) {
  double larger = __builtin_fmax(__builtin_fabs(re), __builtin_fabs(im));
  if (!__builtin_isfinite(larger)) return 0;
  int exponent = int(__builtin_bit_cast(long, larger) >> 52) - 1023;
  exponent = exponent < -1022 ? -1022 : exponent > 1022 ? 1022 : exponent;
  re *= power_of_two(-exponent);
  im *= power_of_two(-exponent);
  return exponent;
}

Parts<double> divide(double a, double b, double c, double d) {
  int exponent = normalise(a, b);
  exponent -= normalise(c, d);
  double norm = c * c + d * d;
  Parts<double> result = product(a, b, c, -d);
  result = {result.re / norm, result.im / norm};
  if (!result.is_lost())
    return result * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
  if (norm == 0) return Parts<double>{a, b} * __builtin_copysign(__builtin_inf(), c);
  if (__builtin_isfinite(norm) && to_direction(a, b)) return product(a, b, c, -d) * __builtin_inf();
  if (__builtin_isfinite(a) && __builtin_isfinite(b) && to_direction(c, d))
    return product(a, b, c, -d) * 0.0;
  return result;
}

} // namespace

#define OPERATION(T, name, operation)                     \
  extern "C" _Complex T name(T a, T b, T c, T d) {        \
    auto result = operation(a, b, c, d);                  \
    return __builtin_complex(T(result.re), T(result.im)); \
  }
OPERATION(float, __mulsc3, multiply)
OPERATION(double, __muldc3, multiply)
OPERATION(float, __divsc3, divide)
OPERATION(double, __divdc3, divide)
