#include <string.h>

int strcmp(const char *left, const char *right) {
  while (*left && *left == *right) left++, right++;
  return (unsigned char)*left - (unsigned char)*right;
}

/* There is only the C locale. */
int strcoll(const char *left, const char *right) __attribute__((weak, alias("strcmp")));
