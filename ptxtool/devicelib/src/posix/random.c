/* random() and its kin. */
#include "musl.h"

#include "prng/random.c"
