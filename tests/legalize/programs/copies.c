int printf(const char *, ...);
void *memmove(void *, const void *, unsigned long);

typedef int Row __attribute__((vector_size(128), aligned(4)));
typedef int Page __attribute__((vector_size(1024), aligned(4)));
int line[600];
int *volatile start = line;
volatile int length = 700;

static void show(void) {
  unsigned sum = 0;
  for (int i = 0; i < 600; i++) sum = sum * 31 + line[i], line[i] = i;
  printf("%x\n", sum);
}

int main(void) {
  show();
  *(Row *)(start + 3) = *(Row *)start, show();
  *(Page *)(start + 5) = *(Page *)start, show();
  Row before = *(Row *)start;
  start[1] = 99;
  *(Row *)(start + 100) = before, show();
  memmove(start + 1, start, length), show();
  memmove((char *)start, (char *)start + 3, length), show();
  memmove(line + 2, line, 800), show();
  memmove(start, start + 1, length - 700), show();
}
