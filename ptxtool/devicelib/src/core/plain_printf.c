/* printf for the calls that the linker has found the driver can print. */
#include "console.h"

int __ptxtool_plain_printf(const char *format, ...) {
  __builtin_va_list arguments; /* on this target, the very buffer that the driver expects */
  __builtin_va_start(arguments, format);
  int result = __ptxtool_driver_vprintf(format, arguments);
  __builtin_va_end(arguments);
  return result;
}
