/* The driver's kind of printf, formatted by the host. It takes a kernel few registers, and keeps
 * its place among the program's other output. */
#include "console.h"
#include "host.h"

static long put_argument(Packet *packet, const char **arguments, size_t size) {
  const char *at = __builtin_align_up(*arguments, size);
  long word = size == sizeof(long) ? *(const long *)at : *(const int *)at;
  __ptxtool_put(packet, &word, sizeof word);
  *arguments = at + size;
  return word;
}

static int is_in(char wanted, const char *choices) {
  while (*choices && *choices != wanted) choices++;
  return *choices;
}

/* Gives the number of arguments. */
static int put_arguments(Packet *packet, const char *format, const char *arguments) {
  int count = 0;
  while (*format) {
    if (*format++ != '%') continue;
    size_t size = sizeof(int), precision = -1;
    for (; is_in(*format, "-+ #0123456789.*hljzt"); format++) {
      if (*format == '*') {
        long given = put_argument(packet, &arguments, sizeof(int));
        if (format[-1] == '.') precision = given;
        count++;
      } else if (*format == '.') precision = 0;
      else if (*format >= 'j') size = sizeof(long);
      else if (*format >= '0' && *format <= '9' && precision != -1)
        precision = 10 * precision + *format - '0';
    }
    char kind = *format;
    format += kind != 0;
    if (!is_in(kind, "diouxXcaAeEfFgGps")) continue;
    long value = put_argument(packet, &arguments,
                              kind == 'c'             ? sizeof(int)
                              : is_in(kind, "diouxX") ? size
                                                      : sizeof(long));
    count++;
    if (kind != 's') continue;
    for (size = 0; value && size < precision && ((const char *)value)[size];) size++;
    __ptxtool_put(packet, (const char *)value, size);
    __ptxtool_put(packet, "", 1);
  }
  return count;
}

/* What a .cu file's printf calls. */
__attribute__((noinline)) int by_the_host(const char *format,
                                          const void *arguments) __asm__("vprintf");

int by_the_host(const char *format, const void *arguments) {
  if (!format || !__ptxtool_is_served()) return __ptxtool_driver_vprintf(format, arguments);
  int count;
  WITH_A_PORT(packet) {
    __ptxtool_put(packet, format, __builtin_strlen(format) + 1);
    count = put_arguments(packet, format, arguments);
    if (__ptxtool_ask(packet, HOST_PRINT, 0, 0, 0) < 0) note_failure(CONSOLE_OUT), count = -1;
  }
  return count;
}

int __ptxtool_plain_printf(const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  int result = by_the_host(format, arguments);
  __builtin_va_end(arguments);
  return result;
}
