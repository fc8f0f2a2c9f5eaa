/* Included before any of musl's sources, which are compiled many to a file. It stands in for their
 * headers on system calls, threads and locales. */
#pragma once

#include <errno.h>
#include <features.h>
#include <locale.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#include "runtime.h"

/* PTX has no aliases. Where a public name is one, a macro renames the definition instead. */
#undef weak_alias
#define weak_alias(definition, alias) struct no_alias

#undef errno
#ifdef READS_ERRNO
#define errno (*__errno_location())
#else
#define errno (*(__errno_location ? __errno_location() : &(int){0}))
#endif

#define _ATOMIC_H
#define _INTERNAL_SYSCALL_H
#define _PTHREAD_IMPL_H
#define a_crash __builtin_trap

#define LOCK_H
#define LOCK(word) __ptxtool_lock((unsigned *)(word))
#define UNLOCK(word) __ptxtool_unlock((unsigned *)(word))

/* There is one locale, which is C's with UTF-8, so a thread has no current one to remember. */
#define _LOCALE_IMPL_H
#include "libc.h"
struct __locale_map {
  char name[8];
};
extern const struct __locale_struct __ptxtool_locale;
#define C_LOCALE ((locale_t) & __ptxtool_locale)
#define UTF8_LOCALE C_LOCALE
#define CURRENT_LOCALE (*(locale_t[]){C_LOCALE})
#define CURRENT_UTF8 1
#define LCTRANS(message, category, locale) (message)
#define LCTRANS_CUR(message) (message)
#undef MB_CUR_MAX
#define MB_CUR_MAX 4

/* Only the host's files have locks, so those are not linked without them. */
#include "stdio_impl.h"
#ifndef DEFINES_FILES
int __ptxtool_try_file(FILE *);
#pragma weak __ptxtool_try_file
#pragma weak __lockfile
#pragma weak __unlockfile
OPTIONAL int __ptxtool_flush_all(void);
#endif
#undef FLOCK
#define FLOCK(file) int __need_unlock = __lockfile && (file)->lock >= 0 && __lockfile(file)

/* musl marks a stream that is used against its mode, but leaves out POSIX's errno. */
enum { HAS_FAILED = F_ERR };
#define WRONG_DIRECTION (errno = EBADF, HAS_FAILED)

static inline int is_console(FILE *file) { return file->lock < 0 && file->fd > 0; }

enum { STREAM_BUFFER = 4096 };
size_t __ptxtool_read_stream(FILE *, unsigned char *, size_t);
off_t __ptxtool_seek_stream(FILE *, off_t, int);
int __ptxtool_print_bytes(int console, const char *bytes, size_t length, char ending);

#define __environ environ
#define __lctrans_cur LCTRANS_CUR
#define __fseeko fseeko
#define __ftello ftello
#define __nl_langinfo_l nl_langinfo_l
#define __strchrnul strchrnul
#define __strerror_l strerror_l
