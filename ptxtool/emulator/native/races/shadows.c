// The memory for a global object's stamps, which is made at the first access.
#include "emulator.h"

#define SMALL_SHADOW (256 << 10)

static Stamp *new_planes(Thread *thread, u64 stride) {
  Block *block = block_of(thread);
  const Grid *grid = grid_of(block);
  u64 size = PLANES * stride * sizeof(Stamp);
  if (size < SMALL_SHADOW) return needed(block->core, calloc(1, size));
  // Huge pages are far quicker to get, but wasteful where few threads touch a very large object.
  bool is_dense = stride / 64 < grid->block_limit * block->size + (1 << 18);
  return reserve(block->core, size, is_dense ? HUGE_PAGES : SMALL_PAGES);
}

static void free_planes(Stamp *planes, u64 stride) {
  u64 size = PLANES * stride * sizeof(Stamp);
  if (size < SMALL_SHADOW) free(planes);
  else if (planes) munmap(planes, size);
}

INLINE bool install(void *place, void *memory) {
  void *nothing = nullptr;
  return __atomic_compare_exchange_n((void **)place, &nothing, memory, false, __ATOMIC_RELEASE,
                                     __ATOMIC_ACQUIRE);
}

// The first slot of an object has the shadow, and its others get it from there.
Shadow *shadow_for(Thread *thread, Slot *slot, u64 size) {
  Slot *slots = (Slot *)block_of(thread)->slots, *first = slot;
  while (first[-1].read_end == slot->read_end) first--;
  if (!first->shadow) {
    Shadow *made = needed(block_of(thread)->core, calloc(1, sizeof(Shadow)));
    made->start = (u64)(first - slots) << SLOT_BITS;
    made->stride = (slot->read_end - made->start + 3) / 4;
    made->stride += made->stride >= 512 ? 168 : 0;  // keeps the planes apart in the cache
    made->words = new_planes(thread, made->stride);
    if (!install(&first->shadow, made)) free_planes(made->words, made->stride), free(made);
  }
  Shadow *shadow = (Shadow *)first->shadow;
  if (size < 4 && !shadow->bytes) {
    Stamp *bytes = new_planes(thread, 4 * shadow->stride);
    if (!install(&shadow->bytes, bytes)) free_planes(bytes, 4 * shadow->stride);
  }
  install(&slot->shadow, shadow);
  return shadow;
}

EXPORT void forget_accesses(Shadow *shadow) {
  free_planes(shadow->words, shadow->stride);
  free_planes(shadow->bytes, 4 * shadow->stride);
  free(shadow);
}
