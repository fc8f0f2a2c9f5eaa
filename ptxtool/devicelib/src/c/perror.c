#define READS_ERRNO
#include "musl.h"

void perror(const char *subject) {
  int has_subject = subject && *subject;
  dprintf(CONSOLE_ERROR, "%s%s%s\n", has_subject ? subject : "", has_subject ? ": " : "",
          strerror(errno));
}
