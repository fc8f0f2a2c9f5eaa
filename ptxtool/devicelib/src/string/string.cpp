// std::string, std::wstring, and their conversions to and from numbers.
#include "libcxx/src/string.cpp"
