#include "libcxx/src/filesystem/directory_entry.cpp"
#include "libcxx/src/filesystem/directory_iterator.cpp"
#include "libcxx/src/filesystem/operations.cpp"
