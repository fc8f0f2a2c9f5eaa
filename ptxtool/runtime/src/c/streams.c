/* Reading and writing a FILE: a standard stream, or one from fmemopen and its kin. */
#include "musl.h"

#define __stdio_exit_needed() (void)0
#include "stdio/__overflow.c"
#include "stdio/__towrite.c"
#include "stdio/asprintf.c"
#include "stdio/clearerr.c"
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
#include "stdio/ferror.c"

int fgetc(FILE *file) { return getc_unlocked(file); }
int fputc(int character, FILE *file) { return __overflow(file, character); }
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

int fclose(FILE *file) {
  if (file->flags & F_PERM) return 0;
  int result = file->close(file);
  free(file->getln_buf);
  free(file);
  return result;
}

/* With no buffers and no locks, these have nothing to do. */
int fflush(FILE *file) { return 0; }
int setvbuf(FILE *file, char *buffer, int mode, size_t size) { return 0; }
void setbuf(FILE *file, char *buffer) {}
void setlinebuf(FILE *file) {}
void flockfile(FILE *file) {}
void funlockfile(FILE *file) {}
int ftrylockfile(FILE *file) { return 0; }
