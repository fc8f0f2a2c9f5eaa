int printf(const char *, ...);
typedef float float4 __attribute__((vector_size(16)));
volatile double x = 0.625, y = 2.75, huge = 1e10, three = 3;
volatile __int128 big = ((__int128)0x123456789ABCDEF << 60) + 12345, divisor = -987654321987654321;

// The two libraries agree to within a few units of the last place.
#define ONE(n) printf(#n " %.12g %.5g\n", __builtin_##n(x), __builtin_##n##f(x));
#define TWO(n) printf(#n " %.12g %.5g\n", __builtin_##n(x, y), __builtin_##n##f(x, y));

int main(void) {
  ONE(sin) ONE(cos) ONE(tan) ONE(asin) ONE(acos) ONE(atan) ONE(sinh) ONE(cosh) ONE(tanh)
  ONE(exp) ONE(exp2) ONE(exp10) ONE(log) ONE(log2) ONE(log10) ONE(sqrt) ONE(round)
  TWO(pow) TWO(atan2) TWO(fmod)
  printf("%a %a\n", __builtin_fmodf(huge, three), __builtin_fmod(-huge * huge, three + 4));
  printf("%a %a\n", __builtin_ldexp(x, three), __builtin_powif(y, three));
  int exponent;
  double whole, fraction = __builtin_modf(y, &whole), mantissa = __builtin_frexp(huge, &exponent);
  printf("%a %a %a %d\n", whole, fraction, mantissa, exponent);
  printf("%ld %lld %ld\n", __builtin_lround(-y + .25), __builtin_llroundf(x), __builtin_lrint(y - .25));

  float4 lanes = __builtin_elementwise_exp((float4){x, y, three, -1});
  lanes = __builtin_elementwise_fmod(lanes, (float4){1, 2, 3, 4});
  printf("%.4g %.4g %.4g %.4g\n", lanes[0], lanes[1], lanes[2], lanes[3]);

  printf("%lx %lx\n", (long)(big / divisor), (long)(big % divisor));
  printf("%a %a\n", (double)big, (float)(unsigned __int128)divisor);
  printf("%lx\n", (long)((__int128)(-huge * huge * huge) >> 50));

  _Complex double z = __builtin_complex((double)x, (double)y), w = z * z / (z + 1);
  _Complex float infinite = __builtin_complex(__builtin_inff(), __builtin_nanf("")) * (_Complex float)z;
  printf("%.12g %.12g %d\n", __real__ w, __imag__ w, !!__builtin_isinf(__real__ infinite));
}
