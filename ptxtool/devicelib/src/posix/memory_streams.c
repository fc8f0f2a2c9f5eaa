/* Streams on a buffer or on callbacks. */
#include "musl.h"

#include "stdio/fmemopen.c"
#include "stdio/fopencookie.c"

struct __libc __libc;

/* musl would add a new stream to its list of those to flush. */
FILE *__ofl_add(FILE *file) {
  file->buf_size = 0;
  return file;
}
