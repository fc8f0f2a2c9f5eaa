// What containers, smart pointers and vocabulary types keep out of their headers.
#include "libcxx/src/memory.cpp" // first, since it configures the headers
#include "libcxx/src/any.cpp"
#include "libcxx/src/bind.cpp"
#include "libcxx/src/expected.cpp"
#include "libcxx/src/functional.cpp"
#include "libcxx/src/hash.cpp"
#include "libcxx/src/optional.cpp"
#include "libcxx/src/valarray.cpp"
#include "libcxx/src/variant.cpp"
#include "libcxx/src/vector.cpp"
