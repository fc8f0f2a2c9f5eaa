#include "libcxx/src/random.cpp"
