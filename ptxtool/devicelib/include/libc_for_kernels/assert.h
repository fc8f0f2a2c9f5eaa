// libcu++ declares this function again, as glibc has it.
#define __assert_fail __ptx_hidden_assert_fail
#include_next <assert.h>
#undef __assert_fail
extern "C" void __assert_fail(const char *, const char *, unsigned, const char *) noexcept
    __attribute__((noreturn));
