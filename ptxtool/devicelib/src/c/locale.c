/* The one locale. */
#include "musl.h"

#define __nl_langinfo nl_langinfo
#include "ctype/__ctype_get_mb_cur_max.c"
#include "locale/langinfo.c"
#include "locale/localeconv.c"

static const struct __locale_map utf8 = {"C.UTF-8"};
const struct __locale_struct __ptxtool_locale = {.cat[LC_CTYPE] = &utf8};

static int is_known(const char *name) {
  return !*name || !strcmp(name, "C") || !strcmp(name, "POSIX") || !strcmp(name, utf8.name);
}

char *setlocale(int category, const char *name) { return !name || is_known(name) ? "C" : 0; }

locale_t newlocale(int categories, const char *name, locale_t base) {
  return is_known(name) ? C_LOCALE : (errno = ENOENT, (locale_t)0);
}

locale_t uselocale(locale_t locale) { return LC_GLOBAL_LOCALE; }
locale_t duplocale(locale_t locale) { return C_LOCALE; }
void freelocale(locale_t locale) {}
