#include "check.h"
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A small alphabet makes matches common, and the last letter is negative as a char. */
static char *random_text(char *text, size_t most) {
  size_t length = next_random() % (most + 1);
  for (size_t i = 0; i < length; i++) text[i] = "abA,\xe9"[next_random() % 5];
  text[length] = 0;
  return text;
}

static int place(const void *found, const char *text) {
  return found ? (const char *)found - text : -1;
}

static void dump(char *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) printf("%02x", (unsigned char)bytes[i]);
  memset(bytes, '.', size);
  putchar(' ');
}

static void search(const char *a, const char *b, size_t n) {
  size_t size = strlen(a);
  int c = b[0];
  printf("%zu %zu %zu %zu |", size, strnlen(a, n), strspn(a, b), strcspn(a, b));
  int orders[] = {strcmp(a, b), strncmp(a, b, n), strcasecmp(a, b), strncasecmp(a, b, n),
                  strcoll(a, b), memcmp(a, b, n < 4 ? n : 4)};
  for (size_t i = 0; i < COUNT(orders); i++) printf(" %d", sign_of(orders[i]));
  const void *found[] = {strchr(a, c), strrchr(a, c), strchrnul(a, c), strpbrk(a, b), strstr(a, b),
                         strcasestr(a, b), memchr(a, c, size), memrchr(a, c, size),
                         memmem(a, size, b, strlen(b))};
  for (size_t i = 0; i < COUNT(found); i++) printf(" %d", place(found[i], a));
  putchar('\n');
}

static void copy(const char *a, const char *b, size_t n) {
  static char to[20];
  dump(strncpy(to, a, n), sizeof to);
  dump(strncat(strcpy(to, b), a, n), sizeof to);
  dump(strcat(strcpy(to, a), b), sizeof to);
  printf("%d ", place(stpcpy(to, a), to));
  printf("%d ", place(stpncpy(to, a, n), to));
  printf("%d ", place(memccpy(to, a, ',', strlen(a)), to));
  dump(to, sizeof to);
  char *whole = strdup(a), *part = strndup(a, n), *rest = whole;
  for (char *token; (token = strsep(&rest, b));) printf("<%zu>", strlen(token));
  for (char *token = strtok(part, b); token; token = strtok(NULL, b))
    printf("[%zu]", strlen(token));
  free(whole);
  free(part);
  putchar('\n');
}

int main(void) {
  for (int i = 0; i < 200; i++) {
    char a[13] = "", b[5] = "";
    size_t n = next_random() % 14;
    random_text(a, 12);
    random_text(b, 3);
    search(a, b, n);
    copy(a, b, n);

    _Alignas(8) char bytes[48];
    for (size_t j = 0; j < sizeof bytes; j++) bytes[j] = j;
    size_t from = next_random() % 5 * 4, to = next_random() % 5 * 4, size = next_random() % 32;
    memmove(bytes + to, bytes + from, size);
    memset(bytes + from, -i, size / 2);
    dump(bytes, sizeof bytes);
  }

  int (*classes[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit, isgraph,
                           islower, isprint, ispunct, isspace, isupper, isxdigit};
  for (int c = EOF; c < 256; c++) {
    for (size_t i = 0; i < COUNT(classes); i++) putchar(classes[i](c) ? '1' : '0');
    printf(" %d %d\n", tolower(c), toupper(c));
  }
  TEXT(strerror(ENOENT));
  NUMBER(ffs(0) + ffs(40) + ffsll(1LL << 50));
}
