// These two declare their classes themselves, so they cannot share a file with the headers.
#include "libcxx/src/condition_variable_destructor.cpp"
#include "libcxx/src/mutex_destructor.cpp"
