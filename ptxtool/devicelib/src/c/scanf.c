#include "musl.h"

#include "stdio/fscanf.c"
#include "stdio/scanf.c"
#include "stdio/sscanf.c"
#include "stdio/vfscanf.c"
#include "stdio/vscanf.c"
#include "stdio/vsscanf.c"
