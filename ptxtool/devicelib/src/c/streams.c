/* Reading and writing a FILE: a standard stream, a file, or one from fmemopen and its kin. */
#include "musl.h"

#define __stdio_exit_needed() (void)0
#include "stdio/__overflow.c"
#pragma push_macro("F_ERR")
#undef F_ERR
#define F_ERR WRONG_DIRECTION
#include "stdio/__towrite.c"
#pragma pop_macro("F_ERR")
#include "stdio/asprintf.c"
#include "stdio/fgetpos.c"
#include "stdio/fgets.c"
#include "stdio/fileno.c"
#include "stdio/fputs.c"
#include "stdio/fsetpos.c"
#include "stdio/fwrite.c"
#include "stdio/getdelim.c"
#include "stdio/getline.c"
#include "stdio/rewind.c"
#include "stdio/ungetc.c"
#include "stdio/vasprintf.c"
#undef MIN
#include "stdio/fread.c"
#include "stdio/fseek.c"
#include "stdio/ftell.c"
#include "stdio/feof.c"

/* Any thread may write to a console at any time, so its errors are not among its flags. */
static int *error_of_console(FILE *file) {
  return is_console(file) && __ptxtool_console_errors ? &__ptxtool_console_errors[file->fd] : 0;
}

static int console_has_failed(FILE *file) {
  return error_of_console(file) && __atomic_load_n(error_of_console(file), __ATOMIC_RELAXED);
}

int(ferror)(FILE *file) {
  FLOCK(file);
  int has_failed = file->flags & F_ERR || console_has_failed(file);
  FUNLOCK(file);
  return has_failed;
}

void clearerr(FILE *file) {
  FLOCK(file);
  if (error_of_console(file)) __atomic_store_n(error_of_console(file), 0, __ATOMIC_RELAXED);
  if (file->flags & (F_EOF | F_ERR)) file->flags &= ~(F_EOF | F_ERR);
  FUNLOCK(file);
}

int fgetc(FILE *file) {
  FLOCK(file);
  int character = getc_unlocked(file);
  FUNLOCK(file);
  return character;
}

int fputc(int character, FILE *file) {
  FLOCK(file);
  character = putc_unlocked(character, file);
  FUNLOCK(file);
  return character;
}

int getc(FILE *file) { return fgetc(file); }
int putc(int character, FILE *file) { return fputc(character, file); }
int getchar(void) { return fgetc(stdin); }

int(getc_unlocked)(FILE *file) { return fgetc(file); }
int(putc_unlocked)(int character, FILE *file) { return fputc(character, file); }
size_t fread_unlocked(void *to, size_t size, size_t count, FILE *file) {
  return fread(to, size, count, file);
}
size_t fwrite_unlocked(const void *from, size_t size, size_t count, FILE *file) {
  return fwrite(from, size, count, file);
}
int getchar_unlocked(void) { return getchar(); }
int putchar_unlocked(int character) { return putchar(character); }

/* What is waiting goes out, and what has been read ahead goes back. */
int fflush(FILE *file) {
  if (!file) return (__ptxtool_flush_all ? __ptxtool_flush_all() : 0) | -console_has_failed(stdout);
  if (is_console(file)) return -console_has_failed(file); /* where a buffer would have failed */
  FLOCK(file);
  int failed = file->wpos != file->wbase && (file->write(file, 0, 0), !file->wpos);
  file->wpos = file->wbase = file->wend = 0;
  if (file->rpos == file->rend || file->seek(file, file->rpos - file->rend, SEEK_CUR) >= 0)
    file->rpos = file->rend = 0;
  FUNLOCK(file);
  return failed ? EOF : 0;
}

int fclose(FILE *file) {
  int result = fflush(file);
  if (file->flags & F_PERM) return result;
  result |= file->close(file);
  free(file->getln_buf);
  free(file);
  return result;
}

/* A stream keeps its own buffer, if it has one. */
int setvbuf(FILE *file, char *buffer, int mode, size_t size) {
  if (mode != _IONBF && mode != _IOLBF && mode != _IOFBF) return -1;
  if (!file->buf_size || fflush(file)) return 0;
  if (mode == _IONBF) file->buf_size = 0;
  file->lbf = mode == _IOLBF ? '\n' : EOF;
  return 0;
}
void setbuf(FILE *file, char *buffer) { setvbuf(file, buffer, buffer ? _IOFBF : _IONBF, BUFSIZ); }
void setlinebuf(FILE *file) { setvbuf(file, 0, _IOLBF, 0); }

void flockfile(FILE *file) {
  if (__lockfile && file->lock >= 0) __lockfile(file), file->lockcount++;
}
void funlockfile(FILE *file) {
  if (__lockfile && file->lock >= 0 && !--file->lockcount) __unlockfile(file);
}
int ftrylockfile(FILE *file) {
  if (__ptxtool_try_file && file->lock >= 0 && !__ptxtool_try_file(file)) return -1;
  return flockfile(file), 0;
}
