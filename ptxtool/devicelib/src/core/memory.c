/* The functions on bytes that a compiler may call by itself. */
#include "runtime.h"

typedef unsigned char Byte;
typedef unsigned long __attribute__((may_alias)) Word;

static int are_aligned(const void *a, const void *b) {
  return ((size_t)a | (size_t)b) % sizeof(Word) == 0;
}

static void *copy_upwards(Byte *to, const Byte *from, size_t size) {
  size_t i = 0;
  if (are_aligned(to, from))
    for (; size - i >= sizeof(Word); i += sizeof(Word))
      *(Word *)(to + i) = *(const Word *)(from + i);
  for (; i < size; i++) to[i] = from[i];
  return to;
}

void *memcpy(void *restrict to, const void *restrict from, size_t size) {
  return copy_upwards(to, from, size);
}

void *memmove(void *to, const void *from, size_t size) {
  if ((size_t)to - (size_t)from >= size) return copy_upwards(to, from, size);
  while (size--) ((Byte *)to)[size] = ((const Byte *)from)[size];
  return to;
}

void *memset(void *to, int value, size_t size) {
  size_t i = 0;
  if (are_aligned(to, to))
    for (; size - i >= sizeof(Word); i += sizeof(Word))
      *(Word *)((Byte *)to + i) = (Byte)value * (~0UL / 255);
  for (; i < size; i++) ((Byte *)to)[i] = value;
  return to;
}

int memcmp(const void *left, const void *right, size_t size) {
  for (const Byte *a = left, *b = right; size--; a++, b++)
    if (*a != *b) return *a - *b;
  return 0;
}

int bcmp(const void *left, const void *right, size_t size) { return memcmp(left, right, size); }

void *memchr(const void *bytes, int wanted, size_t size) {
  for (const Byte *at = bytes; size--; at++)
    if (*at == (Byte)wanted) return (void *)at;
  return 0;
}

size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length]) length++;
  return length;
}

int strcmp(const char *a, const char *b) {
  while (*a && *a == *b) a++, b++;
  return (Byte)*a - (Byte)*b;
}
