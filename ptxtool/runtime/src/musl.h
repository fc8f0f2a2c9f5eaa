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

/* Streams have no buffers, which leaves stdout and stderr with no state for threads to share. */
#include "stdio_impl.h"
#undef FLOCK
#undef FUNLOCK
#define FLOCK(file) (void)0
#define FUNLOCK(file) (void)0

#define __environ environ
#define __lctrans_cur LCTRANS_CUR
#define __fseeko fseeko
#define __ftello ftello
#define __nl_langinfo_l nl_langinfo_l
#define __strchrnul strchrnul
#define __strerror_l strerror_l
