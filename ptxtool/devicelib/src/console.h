/* Output through the driver's vprintf, where there is no host to serve it. */
#pragma once
#include "runtime.h"

int __ptxtool_driver_vprintf(const char *format, const void *arguments);

/* The text must be followed by a NUL. `format` prints one string. */
static inline void print_by_driver(const char *format, int console, const char *text,
                                   size_t length) {
  for (const char *end = text + length; text < end; text++) {
    if (*text) __ptxtool_driver_vprintf(format, &text);
    while (*text) text++;
    const long nul = 0;
    if (text < end && console == CONSOLE_OUT) __ptxtool_driver_vprintf("%c", &nul);
  }
}
