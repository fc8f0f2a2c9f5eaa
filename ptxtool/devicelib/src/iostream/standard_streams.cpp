// std::cout and its kin, apart from the rest because they need a constructor to run.
#include "libcxx/src/iostream.cpp"

// A stream works out its fill character at its first use, which many threads may make at once.
__attribute__((constructor(101))) static void settle_fill() {
  for (auto *stream : {&std::cout, &std::cerr, &std::clog}) stream->value.fill(' ');
  for (auto *stream : {&std::wcout, &std::wcerr, &std::wclog}) stream->value.fill(L' ');
}
