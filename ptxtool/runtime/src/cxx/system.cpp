// Clocks, error codes and mutexes.
#include "libcxx/src/call_once.cpp"
#include "libcxx/src/chrono.cpp"
#include "libcxx/src/condition_variable.cpp"
#include "libcxx/src/mutex.cpp"
#include "libcxx/src/shared_mutex.cpp"
#include "libcxx/src/system_error.cpp"
