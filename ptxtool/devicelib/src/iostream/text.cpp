// <print> and <regex>.
#include "libcxx/src/print.cpp"
#include "libcxx/src/regex.cpp"
