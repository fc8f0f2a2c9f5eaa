/* Open files, by their numbers. */
#include <fcntl.h>
#include <stdarg.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <unistd.h>

#include "host.h"
#include "musl.h"

static mode_t mode_in(int flags, va_list list) {
  return flags & O_CREAT ? va_arg(list, mode_t) : 0;
}

int openat(int folder, const char *path, int flags, ...) {
  va_list list;
  va_start(list, flags);
  return HOST(OPEN, folder, flags, mode_in(flags, list), .path = path);
}

int open(const char *path, int flags, ...) {
  va_list list;
  va_start(list, flags);
  return HOST(OPEN, AT_FDCWD, flags, mode_in(flags, list), .path = path);
}

int creat(const char *path, mode_t mode) { return open(path, O_WRONLY | O_CREAT | O_TRUNC, mode); }
int close(int file) { return HOST(CLOSE, file); }

/* A packet at a time, for as long as the host fills them. */
static ssize_t read_at(int file, char *to, size_t size, off_t offset) {
  size_t done = 0;
  for (long got = HOST_ROOM; got == HOST_ROOM && done < size; done += got) {
    off_t at = offset == AT_THE_POSITION ? offset : offset + done;
    got = HOST(READ, file, size - done, at, .out = to + done, .out_size = size - done);
    if (got < 0) return done ? done : -1;
  }
  return done;
}

ssize_t read(int file, void *to, size_t size) { return read_at(file, to, size, AT_THE_POSITION); }

ssize_t pread(int file, void *to, size_t size, off_t offset) {
  return offset < 0 ? errno = EINVAL, -1 : read_at(file, to, size, offset);
}

ssize_t write(int file, const void *from, size_t size) {
  return HOST(WRITE, file, AT_THE_POSITION, .in = from, .in_size = size);
}

ssize_t pwrite(int file, const void *from, size_t size, off_t offset) {
  return offset < 0 ? errno = EINVAL, -1 : HOST(WRITE, file, offset, .in = from, .in_size = size);
}

/* These may stop short. */
ssize_t copy_file_range(int from, off_t *from_at, int to, off_t *to_at, size_t size,
                        unsigned flags) {
  char *piece = malloc(HOST_ROOM);
  if (!piece) return -1;
  if (size > HOST_ROOM) size = HOST_ROOM;
  ssize_t done = read_at(from, piece, size, from_at ? *from_at : AT_THE_POSITION);
  if (done > 0) done = to_at ? pwrite(to, piece, done, *to_at) : write(to, piece, done);
  if (done > 0 && from_at) *from_at += done;
  if (done > 0 && to_at) *to_at += done;
  return free(piece), done;
}

ssize_t sendfile(int to, int from, off_t *from_at, size_t size) {
  return copy_file_range(from, from_at, to, 0, size, 0);
}

off_t lseek(int file, off_t offset, int whence) { return HOST(SEEK, file, offset, whence); }
int dup(int file) { return HOST(DUPLICATE, file); }
int dup2(int file, int number) { return HOST(DUPLICATE, file, number, 1); }
int ftruncate(int file, off_t size) { return HOST(TRUNCATE, file, size); }
int fsync(int file) { return HOST(SYNC, file); }
int fdatasync(int file) { return fsync(file); }

int isatty(int file) {
  long answer = HOST(IS_TERMINAL, file);
  if (!answer) errno = ENOTTY;
  return answer > 0;
}

int fcntl(int file, int command, ...) {
  va_list list;
  va_start(list, command);
  switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
      return HOST(DUPLICATE, file, va_arg(list, int));
    case F_GETFD:
    case F_SETFD:
      return HOST(FLAGS, file) < 0 ? -1 : 0; /* nothing is ever executed */
    case F_GETFL:
      return HOST(FLAGS, file);
    case F_SETFL:
      return HOST(FLAGS, file, 1, va_arg(list, int));
    default:
      return errno = EINVAL, -1;
  }
}
