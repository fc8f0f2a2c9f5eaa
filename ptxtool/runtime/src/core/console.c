/* All output leaves through the driver's vprintf. Nothing is buffered and nothing is locked. */
#include "runtime.h"

int __ptxtool_driver_vprintf(const char *format, const void *arguments);

/* The driver has one stream. The emulator knows stderr by the address of this format. */
__attribute__((used)) char __ptxtool_stderr_format[] = "%s";

__attribute__((noinline)) void __ptxtool_print(int console, const char *text, size_t length) {
  const char *format = console == CONSOLE_ERROR ? __ptxtool_stderr_format : "%s";
  for (const char *end = text + length; text < end; text++) {
    if (*text) __ptxtool_driver_vprintf(format, &text);
    while (*text) text++;
    const long nul = 0;
    if (text < end && console == CONSOLE_OUT) __ptxtool_driver_vprintf("%c", &nul);
  }
}
