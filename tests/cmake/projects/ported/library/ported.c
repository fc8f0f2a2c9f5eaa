#include "ported.h"

#include <math.h>
#include <string.h>

#if defined __GLIBC__ || __has_include(<gnu/stubs.h>)
#error the host's headers are in view
#endif

double diagonal(const char *text) { return sqrt(strlen(text) * strlen(text) + 16.0); }
