// A GPU cannot unwind, so libc++ aborts with a message where it would throw, whatever -fexceptions
// says about the user's own code.
#pragma once
#include_next <__configuration/language.h>

#undef _LIBCPP_HAS_EXCEPTIONS
#define _LIBCPP_HAS_EXCEPTIONS 0
