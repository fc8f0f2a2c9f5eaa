#include "musl.h"

#include "regex/regcomp.c"
#include "regex/regerror.c"
