/* The three standard streams. There is no input, so stdin is empty. */
#include <unistd.h>

#include "musl.h"

/* Prints bytes that no NUL follows, and then `ending` unless that is NUL. */
static void print(int console, const char *bytes, size_t length, char ending) {
  char piece[256];
  do {
    size_t size = 0;
    for (; length && size < sizeof piece - 2; length--) piece[size++] = *bytes++;
    if (!length && ending) piece[size++] = ending;
    piece[size] = 0;
    __ptxtool_print(console, piece, size);
  } while (length);
}

int puts(const char *text) {
  print(CONSOLE_OUT, text, strlen(text), '\n');
  return 1;
}

int putchar(int character) {
  __ptxtool_print(CONSOLE_OUT, (char[]){character, 0}, 1);
  return (unsigned char)character;
}

ssize_t write(int descriptor, const void *bytes, size_t length) {
  if (descriptor != CONSOLE_OUT && descriptor != CONSOLE_ERROR) return errno = EBADF, -1;
  print(descriptor, bytes, length, 0);
  return length;
}

int isatty(int descriptor) { return errno = ENOTTY, 0; }

static size_t write_console(FILE *file, const unsigned char *bytes, size_t length) {
  print(file->fd, (const char *)bytes, length, 0);
  return length;
}

static size_t read_nothing(FILE *file, unsigned char *bytes, size_t length) {
  file->flags |= F_EOF;
  return 0;
}

static off_t cannot_seek(FILE *file, off_t offset, int whence) { return errno = ESPIPE, -1; }

static unsigned char pushed_back[UNGET];

#define STANDARD(name, descriptor, direction, ...)                                   \
  FILE __##name##_FILE = {.fd = descriptor, .flags = F_PERM | direction, .lbf = EOF, \
                          .seek = cannot_seek, __VA_ARGS__};                         \
  FILE *const name = &__##name##_FILE;
#undef stdin
#undef stdout
#undef stderr
STANDARD(stdin, 0, F_NOWR, .read = read_nothing, .buf = pushed_back + UNGET)
STANDARD(stdout, CONSOLE_OUT, F_NORD, .write = write_console)
STANDARD(stderr, CONSOLE_ERROR, F_NORD, .write = write_console)
