// std::to_chars and std::from_chars for floating point.
#include "libcxx/src/charconv.cpp"
#include "libcxx/src/ryu/d2fixed.cpp"
#include "libcxx/src/ryu/d2s.cpp"
#include "libcxx/src/ryu/f2s.cpp"
