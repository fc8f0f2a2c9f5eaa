/* Wide strings and their classes. */
#include <wchar.h>
#include <wctype.h>

#include "musl.h"

typedef wchar_t Char, Wanted;
#define STR(name) wcs##name
#define COPY_TO_END(name) wcp##name
#define NEXT_TOKEN wcstok
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
#include "text.h"

size_t wcslen(const wchar_t *text) { return wcsnlen(text, SIZE_MAX); }
int wcscmp(const wchar_t *a, const wchar_t *b) { return wcsncmp(a, b, SIZE_MAX); }

wchar_t *wmemcpy(wchar_t *restrict to, const wchar_t *restrict from, size_t count) {
  return memcpy(to, from, count * sizeof *to);
}

wchar_t *wmemmove(wchar_t *to, const wchar_t *from, size_t count) {
  return memmove(to, from, count * sizeof *to);
}

wchar_t *wmemset(wchar_t *to, wchar_t value, size_t count) {
  while (count--) to[count] = value;
  return to;
}

int wmemcmp(const wchar_t *a, const wchar_t *b, size_t count) {
  for (; count && *a == *b; count--) a++, b++;
  return count ? ORDER(*a, *b) : 0;
}

wchar_t *wmemchr(const wchar_t *text, wchar_t wanted, size_t count) {
  for (; count && *text != wanted; count--) text++;
  return count ? (wchar_t *)text : 0;
}

#define __wcscoll_l wcscoll_l
#define __wcsxfrm_l wcsxfrm_l
#include "locale/wcscoll.c"
#include "locale/wcsxfrm.c"
#include "string/wcscasecmp.c"
#include "string/wcsncasecmp.c"
