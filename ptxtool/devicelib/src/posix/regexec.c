#include "musl.h"

#include "regex/regexec.c"
