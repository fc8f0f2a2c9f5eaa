/* Command lines and paths. */
#include "musl.h"

#define __optreset optreset
#include "misc/getopt.c"
#include "misc/getopt_long.c"
#include "misc/basename.c"
#include "misc/dirname.c"
