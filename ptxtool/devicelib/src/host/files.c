/* Streams on the host's files. Unlike stdout and stderr they have buffers, and so locks. */
#define DEFINES_FILES
#include <fcntl.h>
#include <unistd.h>

#include "host.h"
#include "musl.h"

#include "stdio/__fmodeflags.c"

/* A FILE has no field for this, but musl's list of locked ones is of no use here. */
#define OWNER(file) ((unsigned long *)&(file)->prev_locked)

static FILE *opened;
static unsigned list_lock; /* its holder waits for nothing */

static int close_stream(FILE *);

static int is_own(FILE *file) {
  return __atomic_load_n(OWNER(file), __ATOMIC_RELAXED) == thread_identity();
}

/* False if the thread had the lock already. */
int __lockfile(FILE *file) {
  if (is_own(file)) return 0;
  if (file->close == close_stream) __ptxtool_lock_patiently((unsigned *)&file->pipe_pid);
  else __ptxtool_lock((unsigned *)&file->pipe_pid);
  __atomic_store_n(OWNER(file), thread_identity(), __ATOMIC_RELAXED);
  return 1;
}

/* True if the thread has the lock now. */
int __ptxtool_try_file(FILE *file) {
  if (is_own(file)) return 1;
  if (!__ptxtool_try_lock((unsigned *)&file->pipe_pid)) return 0;
  return __atomic_store_n(OWNER(file), thread_identity(), __ATOMIC_RELAXED), 1;
}

void __unlockfile(FILE *file) {
  __atomic_store_n(OWNER(file), 0, __ATOMIC_RELAXED);
  __ptxtool_unlock((unsigned *)&file->pipe_pid);
}

/* A short read fills the buffer, and a long one goes around it. */
size_t __ptxtool_read_stream(FILE *file, unsigned char *to, size_t size) {
  int is_short = size < file->buf_size;
  ssize_t got = is_short ? read(file->fd, file->buf, file->buf_size) : read(file->fd, to, size);
  if (got <= 0) return file->flags |= got ? F_ERR : F_EOF, 0;
  if (!is_short) return got;
  if (size > got) size = got;
  memcpy(to, file->buf, size);
  file->rpos = file->buf + size, file->rend = file->buf + got;
  return size;
}

off_t __ptxtool_seek_stream(FILE *file, off_t offset, int whence) {
  return lseek(file->fd, offset, whence);
}

static size_t write_stream(FILE *file, const unsigned char *from, size_t size) {
  size_t held = file->wpos - file->wbase;
  if ((held && write(file->fd, file->wbase, held) < 0) ||
      (size && write(file->fd, from, size) < 0)) {
    file->wpos = file->wbase = file->wend = 0;
    return file->flags |= F_ERR, 0;
  }
  file->wpos = file->wbase = file->buf, file->wend = file->buf + file->buf_size;
  return size;
}

static int close_stream(FILE *file) {
  __ptxtool_lock_patiently(&list_lock);
  FILE **link = &opened;
  while (*link != file) link = &(*link)->next;
  *link = file->next;
  __ptxtool_unlock(&list_lock);
  return close(file->fd);
}

static unsigned flags_for(const char *mode) {
  return (strchr(mode, '+') ? 0 : *mode == 'r' ? F_NOWR : F_NORD) | (*mode == 'a' ? F_APP : 0);
}

static int is_valid(const char *mode) {
  return *mode && strchr("rwa", *mode) ? 1 : (errno = EINVAL, 0);
}

FILE *fdopen(int descriptor, const char *mode) {
  int flags = is_valid(mode) ? fcntl(descriptor, F_GETFL) : -1;
  FILE *file = flags < 0 ? 0 : malloc(sizeof *file + UNGET + STREAM_BUFFER);
  if (!file) return 0;
  if (*mode == 'a') fcntl(descriptor, F_SETFL, flags | O_APPEND);
  *file = (FILE){.fd = descriptor,
                 .flags = flags_for(mode),
                 .lbf = EOF,
                 .buf = (unsigned char *)(file + 1) + UNGET,
                 .buf_size = STREAM_BUFFER,
                 .read = __ptxtool_read_stream,
                 .write = write_stream,
                 .seek = __ptxtool_seek_stream,
                 .close = close_stream};
  __ptxtool_lock_patiently(&list_lock);
  file->next = opened, opened = file;
  __ptxtool_unlock(&list_lock);
  return file;
}

static int open_for(const char *path, const char *mode) {
  return is_valid(mode) ? open(path, __fmodeflags(mode), 0666) : -1;
}

FILE *fopen(const char *restrict path, const char *restrict mode) {
  int descriptor = open_for(path, mode);
  FILE *file = descriptor < 0 ? 0 : fdopen(descriptor, mode);
  if (!file && descriptor >= 0) close(descriptor);
  if (file && *mode == 'a' && !strchr(mode, '+'))
    lseek(descriptor, 0, SEEK_END); /* as glibc does */
  return file;
}

/* As if the file were opened again, as glibc does. What a shell has redirected stays in place. */
static int change_mode(FILE *file, const char *mode) {
  int had = is_valid(mode) ? fcntl(file->fd, F_GETFL) : -1, wanted = __fmodeflags(mode);
  if (had < 0) return -1;
  if ((had & O_ACCMODE) != O_RDWR && (had ^ wanted) & O_ACCMODE) return errno = EBADF, -1;
  if (file->flags & F_PERM) wanted |= had & O_APPEND;
  fcntl(file->fd, F_SETFL, (had & ~O_APPEND) | (wanted & O_APPEND));
  if (file->flags & F_PERM) return file->fd;
  if (wanted & O_TRUNC) ftruncate(file->fd, 0);
  lseek(file->fd, 0, *mode == 'a' && !strchr(mode, '+') ? SEEK_END : SEEK_SET);
  return file->fd;
}

/* The stream keeps its number. */
FILE *freopen(const char *restrict path, const char *restrict mode, FILE *restrict file) {
  fflush(file);
  int descriptor = path ? open_for(path, mode) : change_mode(file, mode);
  if (descriptor < 0) return fclose(file), NULL;
  if (descriptor != file->fd) dup2(descriptor, file->fd), close(descriptor);
  if (file->flags & F_PERM) clearerr(file);
  else file->flags = flags_for(mode);
  return file;
}

int __ptxtool_flush_all(void) {
  int result = 0;
  for (int is_done = 0; !is_done;) {
    is_done = 1;
    __ptxtool_lock_patiently(&list_lock);
    for (FILE *file = opened; file; file = file->next) {
      if (is_own(file)) result |= fflush(file);
      else if (__ptxtool_try_file(file)) result |= fflush(file), __unlockfile(file);
      else is_done = 0;
    }
    __ptxtool_unlock(&list_lock);
  }
  return result;
}

/* For a thread that exits between flockfile and funlockfile. */
void __ptxtool_release_files(void) {
  __ptxtool_lock_patiently(&list_lock);
  for (FILE *file = opened; file; file = file->next)
    if (is_own(file)) file->lockcount = 0, __unlockfile(file);
  __ptxtool_unlock(&list_lock);
}
