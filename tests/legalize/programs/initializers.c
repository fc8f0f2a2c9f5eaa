int printf(const char *, ...);
typedef int int3 __attribute__((ext_vector_type(3)));
typedef short short4 __attribute__((vector_size(8)));

struct node { struct node *next, *previous; int value; };
extern struct node b, c;
struct node a = {&b, &c, 1}, b = {&c, &a, 2}, c = {&a, &b, 3};
static struct node self = {&self, &self, 4};
static const struct node fixed = {(struct node *)&fixed, &a, 5};

int numbers[4] = {10, 20, 30, 40};
int *one_based = numbers - 1;
struct __attribute__((packed)) { char tag; int *where; short rest; } packed = {7, numbers + 2, 9};
struct { char tag; unsigned long address; } as_integer = {1, (unsigned long)numbers + 4};
struct { int3 v; char after; } padded = {{1, 2, 3}, 77};
struct { short4 v; float f; double d; const char *text; } mixed = {{1, -2, 3, -4}, 0.1f, -2.5, "a;\"@b"};
_Float16 half = 1.5, halves[2] = {0.25, -3};
struct { char c; __int128 wide; } wide = {1, -((__int128)5 << 70)};
unsigned _BitInt(24) odd = 0xABCDEF;
struct { _BitInt(96) v; char after; } odd_field = {-3, 9};
_Bool flag = 1;

#define OPAQUE(x) (*(__typeof__(x) *volatile){&(x)})

int main(void) {
  struct node *n = &OPAQUE(a);
  for (int i = 0; i < 5; i++, n = n->next) printf("%d %d\n", n->value, n->previous->value);
  printf("%d %d\n", OPAQUE(self).next->previous->value, OPAQUE(fixed).next->previous->value);
  printf("%d %d %d\n", OPAQUE(one_based)[1], *OPAQUE(packed).where, OPAQUE(packed).rest);
  printf("%d\n", *(int *)OPAQUE(as_integer).address);
  printf("%d %d\n", OPAQUE(padded).v.z, OPAQUE(padded).after);
  printf("%d %a %a %s\n", OPAQUE(mixed).v[3], OPAQUE(mixed).f, OPAQUE(mixed).d, OPAQUE(mixed).text);
  printf("%x %x\n", *(volatile unsigned short *)&half, ((volatile unsigned short *)halves)[1]);
  printf("%ld %x\n", (long)(OPAQUE(wide).wide >> 64), (unsigned)OPAQUE(odd));
  printf("%d %d %d\n", (int)OPAQUE(odd_field).v, OPAQUE(odd_field).after, OPAQUE(flag));
}
