#include "libcxx/src/filesystem/filesystem_clock.cpp"
#include "libcxx/src/filesystem/filesystem_error.cpp"
#include "libcxx/src/filesystem/path.cpp"
