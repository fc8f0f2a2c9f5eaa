/* <string.h> and <strings.h>. Zig's copy of musl has no C source for these. */
#include <ctype.h>
#include <strings.h>

#include "musl.h"

typedef char Char;
typedef int Wanted;
#define STR(name) str##name
#define COPY_TO_END(name) stp##name
#define NEXT_TOKEN strtok_r
#define ORDER(a, b) ((unsigned char)(a) - (unsigned char)(b))
#include "text.h"

char *strtok(char *restrict text, const char *restrict separators) {
  static char *rest;
  return strtok_r(text, separators, &rest);
}

char *strsep(char **rest, const char *separators) {
  char *token = *rest;
  if (token && (*rest = strpbrk(token, separators))) *(*rest)++ = 0;
  return token;
}

char *strchrnul(const char *text, int wanted) {
  return (char *)text + strcspn(text, (char[]){wanted, 0});
}

char *strndup(const char *text, size_t most) {
  size_t length = strnlen(text, most);
  char *copy = malloc(length + 1);
  if (copy) *stpncpy(copy, text, length) = 0;
  return copy;
}

size_t strlcpy(char *to, const char *from, size_t size) {
  if (size) *stpncpy(to, from, strnlen(from, size - 1)) = 0;
  return strlen(from);
}

size_t strlcat(char *to, const char *from, size_t size) {
  size_t length = strnlen(to, size);
  return length + strlcpy(to + length, from, size - length);
}

int strncasecmp(const char *a, const char *b, size_t most) {
  for (; most; most--, a++, b++) {
    int order = tolower((unsigned char)*a) - tolower((unsigned char)*b);
    if (order || !*a) return order;
  }
  return 0;
}

int strcasecmp(const char *a, const char *b) { return strncasecmp(a, b, SIZE_MAX); }

char *strcasestr(const char *text, const char *wanted) {
  for (size_t length = strlen(wanted); strncasecmp(text, wanted, length); text++)
    if (!*text) return 0;
  return (char *)text;
}

int strcoll(const char *a, const char *b) { return strcmp(a, b); }
size_t strxfrm(char *to, const char *from, size_t size) { return strlcpy(to, from, size); }
int strcoll_l(const char *a, const char *b, locale_t locale) { return strcmp(a, b); }
size_t strxfrm_l(char *to, const char *from, size_t size, locale_t locale) {
  return strlcpy(to, from, size);
}

void *mempcpy(void *to, const void *from, size_t size) {
  return (char *)memcpy(to, from, size) + size;
}

void *memccpy(void *restrict to, const void *restrict from, int last, size_t size) {
  const char *found = memchr(from, last, size);
  void *end = mempcpy(to, from, found ? found + 1 - (const char *)from : size);
  return found ? end : 0;
}

void *memrchr(const void *bytes, int wanted, size_t size) {
  while (size--)
    if (((const char *)bytes)[size] == (char)wanted) return (char *)bytes + size;
  return 0;
}

void *memmem(const void *bytes, size_t size, const void *wanted, size_t length) {
  for (const char *at = bytes; size >= length; at++, size--)
    if (!memcmp(at, wanted, length)) return (void *)at;
  return 0;
}

void explicit_bzero(void *bytes, size_t size) {
  while (size--) ((volatile char *)bytes)[size] = 0;
}

void bzero(void *bytes, size_t size) { memset(bytes, 0, size); }
void bcopy(const void *from, void *to, size_t size) { memmove(to, from, size); }
char *index(const char *text, int wanted) { return strchr(text, wanted); }
char *rindex(const char *text, int wanted) { return strrchr(text, wanted); }
int ffs(int bits) { return __builtin_ffs(bits); }
int ffsl(long bits) { return __builtin_ffsl(bits); }
int ffsll(long long bits) { return __builtin_ffsll(bits); }

#include "errno/strerror.c"
#include "string/strerror_r.c"
#include "string/strverscmp.c"
