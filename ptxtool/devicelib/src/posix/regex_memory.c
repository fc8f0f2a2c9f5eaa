#include "musl.h"

#include "regex/tre-mem.c"
