// Clocks, error codes and mutexes.
#include "libcxx/src/call_once.cpp"
#include "libcxx/src/chrono.cpp"
#include "libcxx/src/condition_variable.cpp"
#include "libcxx/src/mutex.cpp"
#include "libcxx/src/shared_mutex.cpp"
#include "libcxx/src/system_error.cpp"

// The one function of libc++'s thread.cpp that needs no thread to be started.
#include <thread>
void std::this_thread::sleep_for(const chrono::nanoseconds &time) {
  if (time > time.zero()) __libcpp_thread_sleep_for(time);
}
