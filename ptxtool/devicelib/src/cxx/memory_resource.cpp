// std::pmr.
#include "libcxx/src/memory_resource.cpp"
