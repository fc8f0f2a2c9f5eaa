// The exception classes. They can be built and asked what(), though not thrown.
#include "libcxx/src/exception.cpp"
#include "libcxxabi/src/cxa_noexception.cpp"
#include "libcxxabi/src/stdlib_exception.cpp"
#include "libcxx/src/stdexcept.cpp"
#include "libcxxabi/src/stdlib_stdexcept.cpp"

// libc++abi has these beside a type_info that the core library replaces.
#define DEFINE(name)                     \
  std::name::name() noexcept = default;  \
  std::name::~name() noexcept = default; \
  const char *std::name::what() const noexcept { return "std::" #name; }
DEFINE(bad_cast)
DEFINE(bad_typeid)
