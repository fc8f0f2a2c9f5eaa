// C++'s fatal errors.
#include "runtime.h"

namespace std {
using terminate_handler = void (*)();
static terminate_handler current;

terminate_handler get_terminate() noexcept { return __atomic_load_n(&current, __ATOMIC_RELAXED); }
terminate_handler set_terminate(terminate_handler handler) noexcept {
  return __atomic_exchange_n(&current, handler, __ATOMIC_RELAXED);
}

NORETURN void terminate() noexcept {
  if (terminate_handler handler = get_terminate()) handler();
  __ptxtool_fail("std::terminate was called");
}

inline namespace __1 {
// libc++ calls this where it would throw. Its messages need %s and %d, but not all of printf.
__attribute__((minsize)) NORETURN void __libcpp_verbose_abort(const char *format, ...) noexcept {
  char text[200], *at = text, *end = text + sizeof text - 1;
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  while (*format && at < end) {
    if (*format != '%' || !format[1]) {
      *at++ = *format++;
      continue;
    }
    char digits[11] = {}, *first = digits + 10;
    const char *piece = first;
    if (format[1] == 's')
      piece = __builtin_va_arg(arguments, const char *);
    else
      for (unsigned n = __builtin_va_arg(arguments, unsigned); n || !*piece; n /= 10)
        *--first = '0' + n % 10, piece = first;
    while (*piece && at < end) *at++ = *piece++;
    format += 2;
  }
  *at = 0;
  __ptxtool_fail(text);
}
} // namespace __1
} // namespace std

extern "C" {
void __cxa_pure_virtual() { __ptxtool_fail("a pure virtual function was called"); }
void __cxa_deleted_virtual() { __ptxtool_fail("a deleted virtual function was called"); }
void __cxa_bad_cast() { __ptxtool_fail("a dynamic_cast to a reference failed (std::bad_cast)"); }
void __cxa_bad_typeid() { __ptxtool_fail("typeid of a null pointer (std::bad_typeid)"); }
void __cxa_throw_bad_array_new_length() { __ptxtool_fail("new[] of an impossible length"); }

// The linker refuses a throw, so no exception is ever in flight.
void __cxa_rethrow() { std::terminate(); }
}
