int printf(const char *, ...);

int table[70000];
int *volatile middle = table + 35000;
volatile signed char small = 125;
volatile short medium = 32760;
volatile unsigned long counts[] = {3, 32, 64, 1000, 1ul << 32, (1ul << 40) + 5};
volatile float reals[] = {0, 1, 0.5f, 1.75f}, tiny = 1e-40f;
float total;
#define APART __attribute__((noinline))

APART int wrapped(int *base, signed char c, short s) { return c += 9, s += 100, base[c] + base[s]; }
APART int neighbours(int *base, signed char c) { return base[(signed char)(c + 2)] - base[(signed char)(c + 3)]; }
APART int flipped(int *base, signed char c) { return base[c] + 3 * base[(signed char)(c ^ 0x80)]; }
APART unsigned long left(unsigned long word, unsigned long by) { return by < 64 ? word << by : 0; }
APART unsigned right(unsigned word, unsigned long by) { return by > 31 ? 0 : word >> by; }
APART int level(float x) { return (unsigned _BitInt(1))x; }

int main(void) {
  for (int i = 0; i < 70000; i++) table[i] = i * 7 % 1001;
  printf("%d %d %d\n", wrapped(middle, small, medium), neighbours(middle, small), flipped(middle, small));
  for (int i = 0; i < 6; i++) printf("%lx %x\n", left(0xf1, counts[i]), right(0xf100, counts[i]));
  for (int i = 0; i < 4; i++) printf("%d\n", level(reals[i]));
  for (int i = 0; i < 3; i++) __atomic_fetch_add(&total, tiny, __ATOMIC_RELAXED);
  printf("%x\n", __builtin_bit_cast(unsigned, total));
}
