#include "check.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static const char *integers[] = {
    "0", "  42abc", "-17", "+8", "0x1F", "0x", "017", "zz", "", "-", "9223372036854775807",
    "9223372036854775808", "-9223372036854775808", "-9223372036854775809", "18446744073709551616"};
static const char *reals[] = {
    "0", "-0", "0.1", "1e23", " 3.5e-2x", ".5", "5.", "1e", "0x1.8p1", "inf", "-Infinity", "nan",
    "1e400", "1e-400", "1.7976931348623157e308", "2.2250738585072014e-308", "9007199254740993",
    "1.00000005960464477539062500000001", "123456789012345678901234567890"};

int main(void) {
  NUMBER(errno);
  char *end;
  for (size_t i = 0; i < COUNT(integers); i++)
    for (int base = 0; base <= 36; base += base ? 13 : 10) {
      errno = 0;
      long value = strtol(integers[i], &end, base);
      printf("'%s' base %d: %ld +%td errno %d", integers[i], base, value, end - integers[i], errno);
      errno = 0;
      unsigned long long wide = strtoull(integers[i], &end, base);
      printf("; %llu +%td errno %d\n", wide, end - integers[i], errno);
    }
  for (size_t i = 0; i < COUNT(reals); i++) {
    errno = 0;
    double value = strtod(reals[i], &end);
    printf("'%s': %.17g +%td errno %d", reals[i], value, end - reals[i], errno);
    printf("; %.9g\n", strtof(reals[i], NULL));
  }
  NUMBER(atoi(" -12x") + atol("5000000000") + atoll("7") + strtoimax("ff", NULL, 16));
  REAL(atof("2.5e3"));

  int round_trips = 0;
  for (int i = 0; i < 300; i++) {
    char text[32];
    double value = random_double();
    snprintf(text, sizeof text, "%.17g", value);
    round_trips += strtod(text, NULL) == value;
  }
  NUMBER(round_trips);

  int a = 0, b = 0, used = 0;
  short small;
  size_t size;
  float single;
  double real;
  char word[8], set[8], letter, *allocated;
  NUMBER(sscanf("12 0x1f, 2.5 1e-3", "%d %i, %f %lf", &a, &b, &single, &real));
  printf("%d %d %g %g\n", a, b, single, real);
  NUMBER(sscanf("truncated abc123 !", "%5s%*s %[a-c]%2hd%zu %c%n", word, set, &small, &size,
                &letter, &used));
  printf("%s %s %d %zu %c %d\n", word, set, small, size, letter, used);
  NUMBER(sscanf("heap", "%ms", &allocated));
  TEXT(allocated);
  NUMBER(sscanf("x", "%d", &a));
  NUMBER(sscanf("", "%d", &a));
  NUMBER(scanf("%d", &a));
  NUMBER(getchar());
  NUMBER(feof(stdin) != 0);
}
