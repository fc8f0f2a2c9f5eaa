// Locales and their facets.
#include "libcxx/src/locale.cpp"
