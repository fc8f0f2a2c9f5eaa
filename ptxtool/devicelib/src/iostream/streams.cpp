// The stream classes.
#include "libcxx/src/ios.cpp"
#include "libcxx/src/ios.instantiations.cpp"
#include "libcxx/src/ostream.cpp"
#include "libcxx/src/fstream.cpp"
