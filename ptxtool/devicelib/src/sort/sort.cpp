// std::sort on the built-in types, which <algorithm> leaves to the library.
#include "libcxx/src/algorithm.cpp"
