#include "check.h"
#include <fnmatch.h>
#include <getopt.h>
#include <locale.h>
#include <pthread.h>
#include <regex.h>
#include <stdlib.h>
#include <time.h>
#include <wchar.h>
#include <wctype.h>

static void streams(void) {
  char text[] = "first line\n12 2.5\nrest", line[8], *read = NULL;
  size_t size = 0;
  FILE *in = fmemopen(text, sizeof text - 1, "r");
  TEXT(fgets(line, sizeof line, in));
  NUMBER(getline(&read, &size, in));
  int whole;
  double real;
  NUMBER(fscanf(in, "%d %lf", &whole, &real));
  REAL(whole + real);
  NUMBER(ftell(in));
  NUMBER(ungetc('!', in));
  NUMBER(fread(line, 1, sizeof line, in));
  printf("%.6s %d\n", line, feof(in) != 0);
  NUMBER(fseek(in, 1, SEEK_SET));
  NUMBER(fgetc(in));
  NUMBER(fclose(in));

  FILE *out = open_memstream(&read, &size);
  NUMBER(fprintf(out, "%300d", 7));
  fputs("end", out);
  fclose(out);
  printf("%zu %s\n", size, read + 295);
}

static void wide(void) {
  wchar_t text[32];
  char bytes[32];
  NUMBER(setlocale(LC_ALL, "C.UTF-8") != NULL);
  TEXT(localeconv()->decimal_point);
  NUMBER(mbstowcs(text, "a\xc3\xa9\xe2\x82\xac", 32));
  NUMBER(text[2]);
  text[1] = towupper(text[1]);
  NUMBER(wcstombs(bytes, text, 32));
  TEXT(bytes);
  NUMBER(mbstowcs(text, "\xff", 32));
  NUMBER(swprintf(text, 32, L"%d %ls %.1f", 42, L"\x3b1", 2.5));
  printf("%ls %zu %d\n", wcsstr(text, L"\x3b1"), wcslen(text), iswalpha(text[3]) != 0);
  REAL(wcstol(text, NULL, 10) + wcstod(wcsrchr(text, L' '), NULL));
}

static void calendar(void) {
  char text[80];
  for (int i = 0; i < 20; i++) {
    time_t moment = next_random() % 8000000000 - 2000000000;
    struct tm parts;
    strftime(text, sizeof text, "%F %T %a %b %j %V", gmtime_r(&moment, &parts));
    printf("%s %d\n", text, timegm(&parts) == moment);
  }
  struct timespec before, after;
  clock_gettime(CLOCK_MONOTONIC, &before);
  nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
  clock_gettime(CLOCK_MONOTONIC, &after);
  NUMBER((after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec >= 100000);
}

static void patterns(void) {
  regex_t pattern;
  regmatch_t groups[3];
  NUMBER(regcomp(&pattern, "([a-z]+)-([0-9]{2,})$", REG_EXTENDED));
  NUMBER(regexec(&pattern, "x-1 item-2024", 3, groups, 0));
  NUMBER(groups[1].rm_so * 100 + groups[2].rm_so);
  regfree(&pattern);
  NUMBER(fnmatch("*.[ch]", "main.c", 0) * 10 + fnmatch("*.c", "a/b.c", FNM_PATHNAME));

  char *words[] = {"tool", "-v", "--size=3", "file", NULL};
  struct option options[] = {{"size", required_argument, NULL, 's'}, {0}};
  for (int letter; (letter = getopt_long(4, words, "v", options, NULL)) != -1;)
    printf("%c %s\n", letter, or_null(optarg));
  NUMBER(optind);
}

static void announce(void) { puts("once"); }

static void locks(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_once(&once, announce);
  pthread_once(&once, announce);
  NUMBER(pthread_mutex_lock(&mutex));
  NUMBER(pthread_mutex_trylock(&mutex));
  NUMBER(pthread_mutex_unlock(&mutex));
  NUMBER(pthread_mutex_trylock(&mutex));
}

int main(void) {
  streams();
  wide();
  calendar();
  patterns();
  locks();
}
