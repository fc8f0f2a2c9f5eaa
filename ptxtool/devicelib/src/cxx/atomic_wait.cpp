// Waiting on atomics, which polls, and what is built on that.
#include "libcxx/src/atomic.cpp"
#include "libcxx/src/barrier.cpp"
