/* Files and directories, by their names. */
#define READS_ERRNO
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#include "host.h"
#include "musl.h"

enum { BILLION = 1000000000 };

static struct timespec as_time(long nanoseconds) {
  long rest = (nanoseconds % BILLION + BILLION) % BILLION;
  return (struct timespec){.tv_sec = (nanoseconds - rest) / BILLION, .tv_nsec = rest};
}

static int status_of(int file, const char *path, int flags, struct stat *status) {
  long words[13];
  if (HOST(STATUS, file, flags, !path, .path = path, .out = words, .out_size = sizeof words) < 0)
    return -1;
  *status = (struct stat){.st_dev = words[0],
                          .st_ino = words[1],
                          .st_mode = words[2],
                          .st_nlink = words[3],
                          .st_uid = words[4],
                          .st_gid = words[5],
                          .st_rdev = words[6],
                          .st_size = words[7],
                          .st_blksize = words[8],
                          .st_blocks = words[9],
                          .st_atim = as_time(words[10]),
                          .st_mtim = as_time(words[11]),
                          .st_ctim = as_time(words[12])};
  return 0;
}

int fstatat(int folder, const char *restrict path, struct stat *restrict status, int flags) {
  return status_of(folder, path, flags, status);
}
int fstat(int file, struct stat *status) { return status_of(file, 0, 0, status); }
int stat(const char *restrict path, struct stat *restrict status) {
  return status_of(AT_FDCWD, path, 0, status);
}
int lstat(const char *restrict path, struct stat *restrict status) {
  return status_of(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, status);
}

int access(const char *path, int mode) { return HOST(ACCESS, mode, .path = path); }
int unlinkat(int folder, const char *path, int flags) {
  return HOST(REMOVE, folder, flags, .path = path);
}
int unlink(const char *path) { return unlinkat(AT_FDCWD, path, 0); }
int rmdir(const char *path) { return unlinkat(AT_FDCWD, path, AT_REMOVEDIR); }
int remove(const char *path) { return !unlink(path) ? 0 : errno == EISDIR ? rmdir(path) : -1; }
int mkdirat(int folder, const char *path, mode_t mode) {
  return HOST(MAKE_DIRECTORY, folder, mode, .path = path);
}
int mkdir(const char *path, mode_t mode) { return mkdirat(AT_FDCWD, path, mode); }
int rename(const char *from, const char *to) {
  return HOST(RENAME, .path = from, .other_path = to);
}
int link(const char *from, const char *to) { return HOST(LINK, .path = from, .other_path = to); }
int symlink(const char *from, const char *to) {
  return HOST(SYMBOLIC_LINK, .path = from, .other_path = to);
}
int chdir(const char *path) { return HOST(CHANGE_DIRECTORY, .path = path); }
int fchmod(int file, mode_t mode) { return HOST(CHANGE_MODE, file, mode); }
int chmod(const char *path, mode_t mode) { return fchmodat(AT_FDCWD, path, mode, 0); }

int fchmodat(int folder, const char *path, mode_t mode, int flags) {
  if (flags || !*path) return errno = flags ? ENOTSUP : ENOENT, -1;
  return HOST(CHANGE_MODE, folder, mode, .path = path);
}

int truncate(const char *path, off_t size) {
  int file = open(path, O_WRONLY), result = file < 0 ? -1 : ftruncate(file, size);
  if (file >= 0) close(file);
  return result;
}

int utimensat(int folder, const char *path, const struct timespec times[2], int flags) {
  struct stat old;
  if (folder != AT_FDCWD || flags) return errno = ENOTSUP, -1;
  if (stat(path, &old)) return -1;
  long now = HOST(TIME), new[2];
  for (int i = 0; i < 2; i++) {
    struct timespec given = times && times[i].tv_nsec != UTIME_OMIT ? times[i]
                            : i                                     ? old.st_mtim
                                                                    : old.st_atim;
    new[i] = !times || given.tv_nsec == UTIME_NOW ? now : given.tv_sec * BILLION + given.tv_nsec;
  }
  return HOST(SET_TIMES, new[0], new[1], .path = path);
}

int utime(const char *path, const struct utimbuf *times) {
  return utimensat(AT_FDCWD, path,
                   times ? (struct timespec[]){{times->actime}, {times->modtime}} : 0, 0);
}

ssize_t readlink(const char *restrict path, char *restrict to, size_t room) {
  long length = HOST(READ_LINK, .path = path, .out = to, .out_size = room);
  return length > (long)room ? room : length;
}

/* With no buffer it allocates one. */
static char *resolved(const char *path, char *to, size_t room) {
  char *own = to ? 0 : malloc(room = PATH_MAX);
  if (!to && !(to = own)) return 0;
  long length =
      *path ? HOST(REAL_PATH, .path = path, .out = to, .out_size = room) : (errno = ENOENT, -1);
  if (length >= 0 && length < room) return to[length] = 0, to;
  if (length >= 0) errno = ERANGE;
  return free(own), NULL;
}

char *realpath(const char *restrict path, char *restrict to) {
  return resolved(path, to, PATH_MAX);
}
char *getcwd(char *to, size_t room) { return resolved(".", to, room); }
long pathconf(const char *path, int name) {
  return name == _PC_PATH_MAX ? PATH_MAX : name == _PC_NAME_MAX ? NAME_MAX : (errno = EINVAL, -1);
}

struct __dirstream {
  int file;
  long next;
  struct dirent entry;
};

DIR *fdopendir(int file) {
  struct stat status;
  if (fstat(file, &status)) return 0;
  if (!S_ISDIR(status.st_mode)) return errno = ENOTDIR, NULL;
  DIR *folder = calloc(1, sizeof *folder);
  if (folder) folder->file = file;
  return folder;
}

DIR *opendir(const char *path) {
  int file = open(path, O_RDONLY | O_DIRECTORY);
  DIR *folder = file < 0 ? 0 : fdopendir(file);
  if (!folder && file >= 0) close(file);
  return folder;
}

struct dirent *readdir(DIR *folder) {
  struct {
    ino_t inode;
    char type, name[NAME_MAX + 1];
  } found;
  if (HOST(ENTRY, folder->file, folder->next, .out = &found, .out_size = sizeof found) <= 0)
    return 0;
  folder->entry = (struct dirent){found.inode, ++folder->next, sizeof folder->entry, found.type};
  strcpy(folder->entry.d_name, found.name);
  return &folder->entry;
}

void rewinddir(DIR *folder) { folder->next = 0; }
int dirfd(DIR *folder) { return folder->file; }

int closedir(DIR *folder) {
  int result = close(folder->file);
  return free(folder), result;
}

static char *with_random_ending(char *name) {
  long bits;
  getentropy(&bits, sizeof bits);
  for (int i = 0; i < 6; i++, bits >>= 5) name[i] = 'A' + (bits & 15) + (bits & 16) * 2;
  return name;
}

#define __mkostemps mkostemps
#define __randname with_random_ending
#include "temp/mkdtemp.c"
#include "temp/mkostemps.c"
#include "temp/mkstemp.c"
#include "temp/mkstemps.c"

FILE *tmpfile(void) {
  char name[] = "/tmp/tmpfile_XXXXXX";
  int file = mkstemp(name);
  return file < 0 ? 0 : (unlink(name), fdopen(file, "w+"));
}

char *tmpnam(char *to) {
  static char kept[L_tmpnam];
  char *name = strcpy(to ? to : kept, "/tmp/tmpnam_XXXXXX");
  return with_random_ending(name + strlen(name) - 6), name;
}
