#include "musl.h"

#include "regex/fnmatch.c"
