// Prints the same on the host and on the device. The first argument picks how it ends.
#include <algorithm>
#include <cassert>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <vector>

struct Announced {
  const char *name;
  Announced(const char *name) : name(name) { printf("make %s\n", name); }
  ~Announced() { printf("drop %s\n", name); }
};
Announced second __attribute__((init_priority(2000)))("second");
Announced first __attribute__((init_priority(300)))("first");

struct Node {
  const Node *next;
  int value;
};
extern const Node ring[2];
const Node ring[2] = {{&ring[1], 1}, {&ring[0], 2}};

struct Large {
  long words[20];
};

__attribute__((noinline)) double total(const char *kinds, ...) {
  va_list arguments;
  va_start(arguments, kinds);
  double sum = 0;
  for (; *kinds; kinds++)
    sum += *kinds == 'i'   ? va_arg(arguments, int)
           : *kinds == 'd' ? va_arg(arguments, double)
                           : va_arg(arguments, Large).words[19];
  va_end(arguments);
  return sum;
}

__attribute__((noinline)) long depth(int n) {
  volatile char *sized = (char *)__builtin_alloca(n % 7 + 1);
  sized[n % 7] = 1;
  return n ? depth(n - 1) + sized[n % 7] : 0;
}

int main(int argc, char **argv, char **envp) {
  const char *ending = argv[1];
  atexit([] { puts("handler"); });
  for (int i = 2; i < argc; i++) printf("[%s]", argv[i]);
  printf("%s %d%c\n", getenv("GREETING"), ring[argc & 1].next->next->value, 0);
  fputs("to standard error\n", stderr);
  Large large{};
  large.words[19] = argc;
  printf("%.3f %ld\n", total("idLi", 1, 2.5, large, -7), depth(100));

  std::vector<int> values;
  std::map<int, int> counts;
  for (unsigned i = 0, x = argc; i < 3000; i++) values.push_back((x = x * 1103515245 + 12345) >> 20);
  std::stable_sort(values.begin(), values.end());
  for (int value : values) counts[value % 5]++;
  printf("%d %d %d\n", values[10], values[2990], counts[3]);

  fflush(stdout);
  if (!strcmp(ending, "exit")) exit(3);
  if (!strcmp(ending, "abort")) abort();
  assert(strcmp(ending, "assert"));
  return 300;
}
