/* What else a program may ask of its host. */
#include <sys/random.h>
#include <unistd.h>

#include "host.h"
#include "musl.h"

pid_t getpid(void) { return HOST(PROCESS); }

ssize_t getrandom(void *to, size_t size, unsigned flags) {
  return HOST(ENTROPY, size, .out = to, .out_size = size);
}

int getentropy(void *to, size_t size) {
  return size > 256 ? errno = EIO, -1 : getrandom(to, size, 0) < 0 ? -1 : 0;
}
