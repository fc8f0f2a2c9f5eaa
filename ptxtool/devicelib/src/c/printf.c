/* The printf family: musl's formatter, writing to a string or through a buffer on the caller's
 * stack. A call that fits the buffer is one record, which other threads' output cannot split. */
#include <math.h>
#include <wchar.h>

#include "musl.h"

/* Null unless the program has a stream other than stdout and stderr. */
OPTIONAL size_t __fwritex(const unsigned char *, size_t, FILE *);

typedef struct {
  unsigned flags; /* all that the formatter sees of a FILE */
  char *start, *at, *end;
  int console;  /* where a full buffer goes: to a console, */
  FILE *stream; /* to a stream, or with neither, nowhere */
} Output;

static void drain(Output *output) {
  size_t length = output->at - output->start;
  *output->at = 0;
  output->at = output->start;
  if (output->console
          ? __ptxtool_print(output->console, output->start, length)
          : !__fwritex || __fwritex((void *)output->start, length, output->stream) < length)
    output->flags |= F_ERR;
}

__attribute__((noinline)) static void append(const char *text, size_t length, Output *output) {
  while (length--) {
    if (output->at == output->end) {
      if (!output->console && !output->stream) return;
      drain(output);
    }
    *output->at++ = *text++;
  }
}

/* frexp for a finite x >= 0, so that printing does not link libdevice. */
static double split(double x, int *exponent) {
  int lift = x < 0x1p-1022 ? 54 : 0;
  uint64_t bits = __builtin_bit_cast(uint64_t, lift ? x * 0x1p54 : x);
  *exponent = x ? (int)(bits >> 52) - 1022 - lift : 0;
  return x ? __builtin_bit_cast(double, (bits & (1UL << 52) - 1) | 1022UL << 52) : x;
}

static int musl_vfprintf(FILE *, const char *, va_list) __attribute__((unused));
static void pad(FILE *, char, int, int, int) __attribute__((noinline));
static int fmt_fp(FILE *, long double, int, int, int, int) __attribute__((noinline));
#define vfprintf musl_vfprintf
#define __fwritex(text, length, file) append(text, length, (Output *)(file))
#define frexpl split
#include "stdio/vfprintf.c"
#undef vfprintf

__attribute__((noinline)) static int format_to(Output *output, const char *format, va_list list) {
  int types[NL_ARGMAX + 1] = {0};
  union arg numbered[NL_ARGMAX + 1];
  int length = 0;
  /* The first pass, with no FILE, only collects numbered arguments. */
#pragma nounroll
  for (int pass = 0; pass < 2 && length >= 0; pass++)
    length = printf_core(pass ? (FILE *)output : 0, format, &list, numbered, types);
  return length;
}

__attribute__((noinline)) static int print(int console, FILE *stream, const char *format,
                                           va_list list) {
  char buffer[256];
  Output output = {0, buffer, buffer, buffer + sizeof buffer - 1, console, stream};
  int length = format_to(&output, format, list);
  drain(&output);
  return output.flags & F_ERR ? -1 : length;
}

int __ptxtool_vprintf(const char *format, va_list list) {
  return print(CONSOLE_OUT, 0, format, list);
}

int vfprintf(FILE *file, const char *format, va_list list) {
  if (is_console(file)) return print(file->fd, 0, format, list);
  FLOCK(file);
  int length = print(0, file, format, list);
  FUNLOCK(file);
  return length;
}

int vdprintf(int descriptor, const char *format, va_list list) {
  return descriptor > 0 ? print(descriptor, 0, format, list) : (errno = EBADF, -1);
}

int vsnprintf(char *text, size_t size, const char *format, va_list list) {
  char nowhere;
  if (!size) text = &nowhere, size = 1;
  Output output = {0, text, text, text + MIN(size - 1, INT_MAX)};
  int length = format_to(&output, format, list);
  *output.at = 0;
  return length;
}

#include "stdio/dprintf.c"
#include "stdio/fprintf.c"
#include "stdio/snprintf.c"
#include "stdio/sprintf.c"
#include "stdio/vsprintf.c"

int printf(const char *format, ...) {
  va_list list;
  va_start(list, format);
  int length = print(CONSOLE_OUT, 0, format, list);
  va_end(list);
  return length;
}
