/* Stopping with a message. */
#include "runtime.h"

void __assertfail(const char *text, const char *file, unsigned line, const char *function,
                  size_t character_size);
NORETURN void abort(void);

NORETURN void __assert_fail(const char *text, const char *file, unsigned line,
                            const char *function) {
  __assertfail(text, file, line, function, 1);
  __builtin_trap();
}

__attribute__((cold, noinline)) void __ptxtool_fail(const char *why) {
  /* Only an assertion's text is sure to reach the host from a kernel that fails. */
  if (!__ptxtool_stop) __assert_fail(why, "device library", 0, "abort");
  __ptxtool_print(CONSOLE_ERROR, why, __builtin_strlen(why));
  __ptxtool_print(CONSOLE_ERROR, "\n", 1);
  abort();
}

unsigned long __stack_chk_guard = 0x5be0cd19137e2100;
void __stack_chk_fail(void) { __ptxtool_fail("stack smashing detected"); }
