/* Writing wide characters. */
#include "musl.h"

#define __fputwc_unlocked fputwc_unlocked
#include "stdio/fputwc.c"
#include "stdio/fputws.c"
#include "stdio/fwide.c"
#include "stdio/fwprintf.c"
#include "stdio/putwc.c"
#include "stdio/putwchar.c"
#include "stdio/swprintf.c"
#include "stdio/vfwprintf.c"
#include "stdio/vswprintf.c"
#include "stdio/vwprintf.c"
#include "stdio/wprintf.c"
