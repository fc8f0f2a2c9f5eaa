/* Numbers from text, on musl's scanners. */
#include <inttypes.h>

#include "musl.h"

#define __stdio_exit_needed() (void)0
#include "internal/floatscan.c"
#include "internal/intscan.c"
#include "internal/shgetc.c"
#include "locale/strtod_l.c"
#pragma push_macro("F_ERR")
#undef F_ERR
#define F_ERR WRONG_DIRECTION
#include "stdio/__toread.c"
#pragma pop_macro("F_ERR")
#include "stdio/__uflow.c"
#include "stdlib/atof.c"
#include "stdlib/strtod.c"

/* `limit` is the magnitude of the type's most negative value, or its maximum if it is unsigned. */
__attribute__((noinline)) static uint64_t parse(const char *text, char **end, int base,
                                                uint64_t limit) {
  FILE file;
  sh_fromstring(&file, text);
  shlim(&file, 0);
  int before = errno;
  uint64_t value = __intscan(&file, base, 1, limit);
  /* Text with no number is no error in ISO C, and programs written for glibc rely on that. */
  if (!shcnt(&file) && base != 1 && base >= 0 && base <= 36) errno = before;
  if (end) *end = (char *)text + shcnt(&file);
  return value;
}

#define PARSER(T, name, limit) \
  T name(const char *text, char **end, int base) { return parse(text, end, base, limit); }
PARSER(long, strtol, 1UL << 63)
PARSER(long long, strtoll, 1UL << 63)
PARSER(intmax_t, strtoimax, 1UL << 63)
PARSER(unsigned long, strtoul, UINT64_MAX)
PARSER(unsigned long long, strtoull, UINT64_MAX)
PARSER(uintmax_t, strtoumax, UINT64_MAX)

int atoi(const char *text) { return strtol(text, 0, 10); }
long atol(const char *text) { return strtol(text, 0, 10); }
long long atoll(const char *text) { return strtol(text, 0, 10); }
