#include "check.h"
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define PRINT(...) printf(" -> %d\n", printf(__VA_ARGS__))

static int through_a_list(const char *format, ...) {
  va_list list;
  va_start(list, format);
  int length = vprintf(format, list);
  va_end(list);
  return length;
}

int main(void) {
  PRINT("plain %%");
  PRINT("%d %i %u %o %x %X", INT_MIN, -1, UINT_MAX, 8, 255, 255);
  PRINT("%hhd %hhu %hd %ld %llu", 200, -1, 70000, LONG_MIN, ULLONG_MAX);
  PRINT("%zu %zd %td %jd %" PRIx64, SIZE_MAX, (size_t)-2, (ptrdiff_t)-3, INTMAX_MAX, UINT64_MAX);
  PRINT("[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d] [%#x] [%#o] [%.0d]", 1, 2, -3, 4, 5, 6, 7, 8, 0);
  PRINT("[%*d] [%-*.*f] [%.*s]", -4, 1, 9, 2, 3.14159, 3, "truncated");
  PRINT("%2$s %1$d %2$s", 7, "numbered");
  PRINT("%c%c [%5s] [%-5s] %ls %lc", 'o', 'k', "ab", "cd", L"wide", L'w');
  PRINT("%f %e %g %a", 0.1, 0.1, 0.1, 0.1);
  PRINT("%.0f %.0f %.0f %.2f %#.0f %g %g", 0.5, 1.5, 2.5, 1.005, 3.0, 1e-5, 123456789.0);
  PRINT("%f %F %e %g %+f", INFINITY, -INFINITY, NAN, -0.0, 0.0);
  PRINT("%f", DBL_MAX);
  PRINT("%.1080f", DBL_TRUE_MIN);
  PRINT("%Lf %Lg", 1.25L, 1e10L);
  PRINT("%700d|", 1);
  PRINT("a%cb", 0);
  NUMBER(through_a_list("%zu %s", (size_t)5, "list"));

  int written;
  printf("abc%n\n", &written);
  NUMBER(written);

  char text[16] = "untouched";
  NUMBER(snprintf(text, 0, "%d", 12345));
  TEXT(text);
  NUMBER(snprintf(NULL, 0, "%s", "measured"));
  for (size_t size = 1; size < 8; size++) {
    NUMBER(snprintf(text, size, "%d", 12345));
    TEXT(text);
  }
  NUMBER(sprintf(text, "%05.1f", 2.25));
  TEXT(text);
  char *made;
  NUMBER(asprintf(&made, "%s-%d", "made", 2));
  TEXT(made);

  static char longer[1000];
  for (size_t length = 250; length < 260; length++) puts(memset(longer, 'a' + length % 26, length));
  fputs("fputs ", stdout);
  fwrite("fwrite ", 1, 7, stdout);
  NUMBER(putchar('p') + fputc('f', stdout) + putc(0x180, stdout));
  NUMBER(fprintf(stdout, "%s ", "fprintf") + fflush(stdout) + ferror(stdout));

  for (int i = 0; i < 300; i++) {
    int precision = next_random() % 20;
    double huge = random_double(), modest = (int64_t)next_random() / 1e15;
    printf("%.*e %.*g %.*f\n", precision, huge, precision, huge, precision, modest);
  }
}
