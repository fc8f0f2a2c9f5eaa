/* The malloc family, on the driver's heap. The driver cannot resize, align or measure a block, so
 * each has a header. */
#include <bits/errno.h>

#include "runtime.h"

void *__ptxtool_driver_malloc(size_t);
void __ptxtool_driver_free(void *);

/* Its size is also the alignment that the driver gives. */
typedef struct {
  void *allocation;
  size_t size;
} Header;

static Header *header_of(void *block) { return (Header *)block - 1; }
static int is_power_of_two(size_t n) { return __builtin_popcountl(n) == 1; }

static void *fail(int error) {
  if (__errno_location) *__errno_location() = error;
  return 0;
}

static void *allocate(size_t alignment, size_t size) {
  if (alignment < sizeof(Header)) alignment = sizeof(Header);
  if (size > __PTRDIFF_MAX__ || alignment > __PTRDIFF_MAX__ - size) return fail(ENOMEM);
  char *allocation = __ptxtool_driver_malloc(size + alignment);
  if (!allocation) return fail(ENOMEM);
  char *block = __builtin_align_up(allocation + sizeof(Header), alignment);
  *header_of(block) = (Header){allocation, size};
  return block;
}

/* Weak, so that the functions below call a program's own malloc and free if it has them. */
OPTIONAL void *malloc(size_t size) { return allocate(1, size); }

OPTIONAL void free(void *block) {
  if (block) __ptxtool_driver_free(header_of(block)->allocation);
}

void *calloc(size_t count, size_t each) {
  size_t size;
  if (__builtin_mul_overflow(count, each, &size)) return fail(ENOMEM);
  void *block = malloc(size);
  return block ? __builtin_memset(block, 0, size) : 0;
}

size_t malloc_usable_size(void *block) { return block ? header_of(block)->size : 0; }

OPTIONAL void *realloc(void *block, size_t size) {
  size_t held = malloc_usable_size(block);
  if (block && size <= held && size >= held / 2) return block;
  void *moved = malloc(size);
  if (!moved || !block) return moved;
  __builtin_memcpy(moved, block, size < held ? size : held);
  free(block);
  return moved;
}

void *reallocarray(void *block, size_t count, size_t each) {
  size_t size;
  return __builtin_mul_overflow(count, each, &size) ? fail(ENOMEM) : realloc(block, size);
}

OPTIONAL void *aligned_alloc(size_t alignment, size_t size) {
  return is_power_of_two(alignment) ? allocate(alignment, size) : fail(EINVAL);
}

/* libcu++ calls the driver's, and gives the block to free. */
void *__cuda_syscall_aligned_malloc(size_t size, size_t alignment) {
  return aligned_alloc(alignment, size);
}

void *memalign(size_t alignment, size_t size) { return aligned_alloc(alignment, size); }

int posix_memalign(void **result, size_t alignment, size_t size) {
  if (!is_power_of_two(alignment) || alignment < sizeof(void *)) return EINVAL;
  void *block = aligned_alloc(alignment, size);
  if (!block) return ENOMEM;
  *result = block;
  return 0;
}
