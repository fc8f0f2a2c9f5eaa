/* A program's output goes to the host as it is written. */
#include "console.h"

#include "host.h"

__attribute__((noinline)) int __ptxtool_print(int console, const char *text, size_t length) {
  if (!__ptxtool_is_served()) return print_by_driver("%s", console, text, length), 0;
  if (HOST(WRITE, console, AT_THE_POSITION, .in = text, .in_size = length) >= 0) return 0;
  return note_failure(console), -1;
}
