#include "check.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct { char digits[3]; } Odd;

static int by_value(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
static int by_bytes(const void *a, const void *b, void *sign) {
  return *(int *)sign * memcmp(a, b, 3);
}

int main(void) {
  for (size_t count = 0; count < 40; count += 1 + count / 4) {
    int values[40], backwards = -1;
    Odd odd[40];
    for (size_t i = 0; i < count; i++) {
      values[i] = next_random() % 50;
      for (int j = 0; j < 3; j++) odd[i].digits[j] = '0' + next_random() % 10;
    }
    qsort(values, count, sizeof *values, by_value);
    qsort_r(odd, count, sizeof *odd, by_bytes, &backwards);
    for (size_t i = 0; i < count; i++) printf("%d/%.3s ", values[i], odd[i].digits);
    for (int key = -1; key <= 50; key++)
      putchar(bsearch(&key, values, count, sizeof key, by_value) ? '#' : '.');
    putchar('\n');
  }

  char *growing = NULL;
  for (size_t size = 1; size < 5000; size = size * 3 + 1) {
    growing = realloc(growing, size);
    NUMBER((uintptr_t)growing % 16 + (size > 1 ? growing[(size - 1) / 3 - 1] : 0));
    memset(growing, size % 100, size);
  }
  growing = realloc(growing, 2);
  NUMBER(growing[1]);
  free(growing);
  free(NULL);
  int *zeroes = calloc(100, sizeof *zeroes);
  NUMBER(zeroes[0] | zeroes[99]);
  void *aligned = aligned_alloc(4096, 4096);
  NUMBER((uintptr_t)aligned % 4096);
  free(aligned);
  NUMBER(posix_memalign(&aligned, 256, 10) + (uintptr_t)aligned % 256);
  NUMBER(posix_memalign(&aligned, 24, 10));
  volatile size_t too_much = SIZE_MAX - 4;
  errno = 0;
  NUMBER(malloc(too_much) == NULL && errno == ENOMEM);
  NUMBER(calloc(too_much / 2, 4) == NULL);
  NUMBER(realloc(zeroes, too_much) == NULL && zeroes[50] == 0);

  NUMBER(abs(-3) + labs(-4) + llabs(5) + imaxabs(-6));
  NUMBER(div(-7, 2).quot * 100 + ldiv(-7, 2).rem * 10 + lldiv(7, -2).rem);

  srand(5);
  int first = rand(), upper_half = 0;
  for (int i = 0; i < 1000; i++) upper_half += rand() > RAND_MAX / 2;
  srand(5);
  NUMBER(rand() == first && upper_half > 400 && upper_half < 600);
  srand48(42);
  REAL(drand48());
  NUMBER(lrand48());
  NUMBER(mrand48());
  NUMBER(nrand48((unsigned short[]){1, 2, 3}));

  TEXT(getenv("NOT_IN_THE_ENVIRONMENT"));
  NUMBER(setenv("ADDED", "first", 0) + setenv("ADDED", "second", 0));
  TEXT(getenv("ADDED"));
  NUMBER(unsetenv("ADDED"));
  TEXT(getenv("ADDED"));
}
