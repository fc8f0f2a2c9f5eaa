int printf(const char *, ...);
#define APART __attribute__((noinline))

struct none {};
APART int after_empty(struct none n, int x, struct none m, int y) { return x * 10 + y; }
APART struct none make_empty(int *p) { ++*p; return (struct none){}; }
APART _BitInt(96) triple(_BitInt(96) x, _BitInt(65) y) { return x * 3 + y; }
APART long sum(int count, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, count);
  long total = 0;
  while (count--) total += __builtin_va_arg(list, long) * __builtin_va_arg(list, double);
  return total;
}

int counter = 5;
APART int bump(int by) { return counter += by; }
int other_name(int) __attribute__((alias("bump")));
int weak_name(int) __attribute__((weak, alias("bump")));
extern int view __attribute__((alias("counter")));
extern int absent __attribute__((weak));
int absent_function(void) __attribute__((weak));
int *maybe = &absent;

APART int interpret(const unsigned char *code) {
  static void *const table[] = {&&add, &&twice, &&stop};
  int value = 1;
  goto *table[*code++];
add: value += 3; goto *table[*code++];
twice: value *= 2; goto *table[*code++];
stop: return value;
}

APART int relative(int i) {
  static const int offsets[] = {0, &&second - &&first};
  goto *(&&first + offsets[i]);
first: return 11;
second: return 22;
}

int main(int argc, char **argv) {
  int (*volatile pointer)(struct none, int, struct none, int) = after_empty;
  struct none n = make_empty(&counter);
  printf("%d %d\n", after_empty(n, 1, n, 2), pointer(n, 3, n, argc));
  _BitInt(96) big = triple(-((_BitInt(96))argc << 80), -argc);
  printf("%lx %lx\n", (long)(big >> 48), (long)big);
  printf("%ld\n", sum(2, 3L, 2.0, 5L, 4.0));
  other_name(1), weak_name(2), ((void (*)(int, int))bump)(4, 99);
  printf("%d %d\n", *(volatile int *)&view, maybe == 0 && !absent_function);
  printf("%d\n", interpret((const unsigned char[]){0, 1, 1, 0, 2}));
  printf("%d %d\n", relative(argc - 1), relative(argc));
}
