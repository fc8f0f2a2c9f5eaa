// Tensor cores. Each lane has stopped with a buffer of its registers, and a table made by Python.
#include "emulator.h"

#define MOST_ELEMENTS 4096  // of one matrix

typedef struct {
  PERMUTATION_HEAD;
} Permutation;
typedef struct {
  FRAGMENT_HEAD;
} Fragment;
typedef struct {
  PRODUCT_HEAD;
} Product;

INLINE void permute_units(Thread *lanes, const Permutation *how, u64 size) {
  const u16 *source = (u16 *)how->sources;
  for (Thread *lane = lanes; lane < lanes + WARP_SIZE; lane++)
    for (u64 unit = 0; unit < how->count; unit++, source++)
      memcpy((u8 *)lane->first + FRAGMENT_BYTES + unit * size,
             (u8 *)lanes[*source >> 8].first + (*source & 255) * size, size);
}

// From the start of each buffer to its second part.
void permute(Thread *lanes) {
  const Permutation *how = (Permutation *)lanes->second;
  if (how->size == 1) permute_units(lanes, how, 1);
  else if (how->size == 2) permute_units(lanes, how, 2);
  else permute_units(lanes, how, 4);
}

INLINE double as_double(u64 bits) { return __builtin_bit_cast(double, bits); }
INLINE double two_to(s64 exponent) { return as_double((1023 + exponent) << 52); }

INLINE double decoded(const Fragment *format, const u8 *data, u64 index) {
  u64 bits = format->bits, word;
  memcpy(&word, data + index * bits / 8, 8);
  if (bits == 64) return as_double(word);
  word = word >> index * bits % 8 << (64 - bits);
  if (!format->fraction)
    return format->is_signed ? (s64)word >> (64 - bits) : (s64)(word >> (64 - bits));
  // A tf32 has the exponent of an f32, and ignores the lower bits of its fraction.
  u64 width = bits == 32 ? 8 : bits - 1 - format->fraction;
  u64 magnitude = word << 1 >> (64 - width - format->fraction);
  u64 all_ones = (1ul << (width + format->fraction)) - 1;
  u64 infinity = all_ones >> format->fraction << format->fraction;
  double value =
      as_double(magnitude << (52 - format->fraction)) * two_to(1024 - (1 << (width - 1)));
  if (RARELY(magnitude >= infinity) && (format->has_infinity || magnitude == all_ones))
    value = magnitude == infinity ? __builtin_inf() : __builtin_nan("");
  return as_double(__builtin_bit_cast(u64, value) | (word & 1ul << 63));
}

static u16 as_half(double value) {
  u64 bits = __builtin_bit_cast(u64, value);
  if (value != value) return 0x7FFF;
  s64 exponent = MIN(MAX((s64)(bits >> 52 & 0x7FF) - 1023, -14), 16);
  // Adding 2^52 rounds to a whole number. A carry out of the fraction lands in the exponent.
  double steps = MIN(__builtin_fabs(value) * two_to(10 - exponent), 4096) + 0x1p52 - 0x1p52;
  return bits >> 63 << 15 | MIN(((exponent + 14) << 10) + (s64)steps, 0x7C00);
}

static void encode(const Fragment *format, bool saturates, double value, u8 *data, u64 index) {
  if (!format->fraction)
    ((u32 *)data)[index] = (s64)(saturates ? MIN(MAX(value, -0x1p31), 0x1p31 - 1) : value);
  else if (format->bits == 16) ((u16 *)data)[index] = as_half(value);
  else if (format->bits == 32) ((float *)data)[index] = value;
  else ((double *)data)[index] = value;
}

static void gather(const Thread *lanes, const Fragment *table, const Product *sparse,
                   double *restrict matrix) {
  const Fragment fragment = *table;
  const u16 *places = (u16 *)fragment.places;
  for (u64 lane = 0, at = 0; lane < WARP_SIZE; lane++)
    for (u64 index = 0; index < fragment.count; index++, at++) {
      u64 place = places[at];
      if (sparse) {
        u16 selector = ((u16 *)sparse->selectors)[at];
        u32 metadata = *(u32 *)(lanes[selector >> 8].first + sparse->metadata);
        place += (metadata >> (selector & 31) & 3) * sparse->step / 2;
      }
      matrix[place] = decoded(&fragment, (u8 *)lanes[lane].first + fragment.offset, index);
    }
}

// Products are exact, and their sum is rounded once. Only f64 is rounded at each step.
static void accumulate(const Product *how, const double *a, const double *b, double *restrict c) {
  bool is_double = ((Fragment *)how->a)->bits == 64;
  u64 n = how->n;
  for (u64 row = 0; row < how->m; row++, c += n)
    for (u64 inner = 0; inner < how->k; inner++) {
      double left = *a++;
      const double *right = b + inner * n;
      if (is_double)
        for (u64 j = 0; j < n; j++) c[j] = __builtin_fma(left, right[j], c[j]);
      else if (how->is_xor)
        for (u64 j = 0; j < n; j++) c[j] += left != right[j];
      else
        for (u64 j = 0; j < n; j += 8)
          for (u64 i = j; i < j + 8; i++) c[i] += left * right[i];
    }
}

void multiply(Thread *lanes) {
  const Product *how = (Product *)lanes->second;
  const Fragment *d = (Fragment *)how->d;
  double a[MOST_ELEMENTS], b[MOST_ELEMENTS], c[256];
  if (how->selectors) memset(a, 0, how->m * how->k * sizeof(double));
  gather(lanes, (Fragment *)how->a, how->selectors ? how : nullptr, a);
  gather(lanes, (Fragment *)how->b, nullptr, b);
  gather(lanes, (Fragment *)how->c, nullptr, c);
  for (u64 batch = 0; batch < how->batches; batch++)
    accumulate(how, a + batch * how->m * how->k, b + batch * how->k * how->n,
               c + batch * how->m * how->n);
  const u16 *place = (u16 *)d->places;
  for (Thread *lane = lanes; lane < lanes + WARP_SIZE; lane++)
    for (u64 index = 0; index < d->count; index++)
      encode(d, how->saturates, c[*place++], (u8 *)lane->first + d->offset, index);
}
