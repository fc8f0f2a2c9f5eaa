/* The three standard streams. Those for output have no buffer, and so no state and no lock. */
#include <unistd.h>

#include "musl.h"

int __ptxtool_console_errors[CONSOLE_ERROR + 1];

/* Prints bytes that no NUL follows, and then `ending` unless that is NUL. */
int __ptxtool_print_bytes(int console, const char *bytes, size_t length, char ending) {
  char piece[256];
  do {
    size_t size = 0;
    for (; length && size < sizeof piece - 2; length--) piece[size++] = *bytes++;
    if (!length && ending) piece[size++] = ending;
    piece[size] = 0;
    if (__ptxtool_print(console, piece, size)) return EOF;
  } while (length);
  return 1;
}

int puts(const char *text) { return __ptxtool_print_bytes(CONSOLE_OUT, text, strlen(text), '\n'); }

int putchar(int character) {
  return __ptxtool_print(CONSOLE_OUT, (char[]){character, 0}, 1) ? EOF : (unsigned char)character;
}

static size_t write_console(FILE *file, const unsigned char *bytes, size_t length) {
  return write(file->fd, bytes, length) < 0 ? note_failure(file->fd), 0 : length;
}

static off_t cannot_seek(FILE *file, off_t offset, int whence) { return errno = ESPIPE, -1; }

static unsigned char input[UNGET + STREAM_BUFFER], nowhere[1];

#define STANDARD(name, descriptor, direction, ...)                                                 \
  FILE __##name##_FILE = {.fd = descriptor, .flags = F_PERM | direction, .lbf = EOF, __VA_ARGS__}; \
  FILE *const name = &__##name##_FILE;
#define OUTPUT                                                                               \
  .write = write_console, .seek = cannot_seek, .lock = -1, .buf = nowhere, .wbase = nowhere, \
  .wpos = nowhere, .wend = nowhere
#undef stdin
#undef stdout
#undef stderr
STANDARD(stdin, 0, F_NOWR, .read = __ptxtool_read_stream, .seek = __ptxtool_seek_stream,
         .buf = input + UNGET, .buf_size = STREAM_BUFFER)
STANDARD(stdout, CONSOLE_OUT, F_NORD, OUTPUT)
STANDARD(stderr, CONSOLE_ERROR, F_NORD, OUTPUT)
