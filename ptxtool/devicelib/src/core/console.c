/* A module's output leaves through the driver. host/console.c takes over in a program. */
#include "console.h"

/* The driver has one stream. The emulator knows stderr by the address of this format. */
__attribute__((used)) char __ptxtool_stderr_format[] = "%s";

__attribute__((noinline)) int __ptxtool_print(int console, const char *text, size_t length) {
  if (console != CONSOLE_OUT && console != CONSOLE_ERROR) return -1;
  print_by_driver(console == CONSOLE_ERROR ? __ptxtool_stderr_format : "%s", console, text, length);
  return 0;
}
