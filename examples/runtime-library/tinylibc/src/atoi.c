#include <stdlib.h>

int atoi(const char *text) {
  while (*text == ' ' || (*text >= '\t' && *text <= '\r')) text++;
  int negative = *text == '-', value = 0;
  if (negative || *text == '+') text++;
  /* Counting down reaches INT_MIN too. */
  while (*text >= '0' && *text <= '9') value = 10 * value - (*text++ - '0');
  return negative ? value : -value;
}
