// Apart from the rest, because it configures the headers in a way of its own.
#include "libcxx/src/error_category.cpp"
