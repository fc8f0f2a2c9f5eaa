/* Reading and parsing wide characters. */
#include "musl.h"

#define __fgetwc_unlocked fgetwc_unlocked
#include "stdio/fgetwc.c"
#include "stdio/fgetws.c"
#include "stdio/fwscanf.c"
#include "stdio/getwc.c"
#include "stdio/getwchar.c"
#include "stdio/swscanf.c"
#include "stdio/ungetwc.c"
#include "stdio/vswscanf.c"
#include "stdio/vwscanf.c"
#include "stdio/wscanf.c"
#include "stdlib/wcstol.c"
#define do_read read_float
#define wcstox parse_float
#include "stdlib/wcstod.c"
#undef shlim
#undef shgetc
#include "stdio/vfwscanf.c"
