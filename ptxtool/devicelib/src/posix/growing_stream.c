#include "musl.h"

#include "stdio/open_memstream.c"
