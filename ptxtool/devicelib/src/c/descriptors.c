/* A module's descriptors: two consoles, and an empty input. host/ takes over in a program. */
#include <unistd.h>

#include "musl.h"

ssize_t write(int descriptor, const void *bytes, size_t length) {
  if (descriptor != CONSOLE_OUT && descriptor != CONSOLE_ERROR) return errno = EBADF, -1;
  __ptxtool_print_bytes(descriptor, bytes, length, 0);
  return length;
}

int isatty(int descriptor) { return errno = ENOTTY, 0; }
size_t __ptxtool_read_stream(FILE *file, unsigned char *to, size_t size) {
  return file->flags |= F_EOF, 0;
}
off_t __ptxtool_seek_stream(FILE *file, off_t offset, int whence) { return errno = ESPIPE, -1; }
