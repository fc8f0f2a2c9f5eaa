// std::cout and its kin, apart from the rest because they need a constructor to run.
#include "libcxx/src/iostream.cpp"
