/* The environment, which the start-up code sets. In a kernel it is empty. */
#include <unistd.h>

#include "musl.h"

char **environ;

#define dummy unused_by_putenv
#include "env/getenv.c"
#include "env/putenv.c"
#include "env/setenv.c"
#undef dummy
#include "env/unsetenv.c"
