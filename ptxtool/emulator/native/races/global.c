// Watches an access to global memory, whose stamps all cores share.
#include "races/visit.h"

#define LOCKS 256

// While several cores run blocks, one at a time looks at each stretch of memory.
static struct {
  alignas(64) u32 is_held;
} locks[LOCKS];

INLINE void lock(u32 *is_held) {
  for (u64 tries = 0; __atomic_exchange_n(is_held, 1, __ATOMIC_ACQUIRE);)
    if (++tries % 64 == 0) sched_yield();
}

INLINE void unlock(u32 *is_held) { __atomic_store_n(is_held, 0, __ATOMIC_RELEASE); }

__attribute__((noinline)) static void look_at_global(Thread *thread, Shadow *shadow, u64 address,
                                                     u64 access, const u8 *memory, const u64 *data,
                                                     Visit *result) {
  Visit visit = {thread, thread->stamp | tag_of(access), block_of(thread)->since,
                 .observes = access & OBSERVES};
  u64 offset = address - shadow->start;
  if (access & WRITE) {  // in two copies, each without the other's work
    visit.writes = true;
    visit_all(&visit, shadow, offset, size_of(access), memory, data);
  } else {
    visit_all(&visit, shadow, offset, size_of(access), memory, nullptr);
  }
  *result = visit;
}

EXPORT void watch_global(Thread *thread, u64 address, u64 access, Call *call, u64 low, u64 high) {
  const Block *block = block_of(thread);
  Slot *slot = (Slot *)block->slots + (address >> SLOT_BITS);
  Shadow *shadow = (Shadow *)slot->shadow;
  u64 size = size_of(access), data[] = {low, high};
  if (RARELY(!shadow || (size < 4 && !shadow->bytes))) shadow = shadow_for(thread, slot, size);
  Stamp own = thread->stamp | tag_of(access), since = block->since;
  Stamp *use = access & WRITE ? &shadow->written : &shadow->read;
  if (RARELY(*use != since)) __atomic_store_n(use, since, __ATOMIC_SEQ_CST);
  Stamp *cell = shadow->words + (address - shadow->start) / 4, *end = cell + size / 4;
  if (size >= 4 && shadow->written != since) {
    while (cell < end && reads_input(cell, shadow->stride, own, block)) cell++;
    if (cell == end) return;
  }

  u32 *is_held = grid_of(block)->is_parallel
                     ? &locks[(address >> 10 ^ address >> SLOT_BITS) % LOCKS].is_held
                     : nullptr;
  if (is_held) lock(is_held);
  u8 *memory = (u8 *)address + slot->delta;
  Visit visit;
  visit.rival = 0;
  if (is_plain(access)) {
    bool writes = access & WRITE, changes = writes && *(u32 *)memory != (u32)low;
    while (cell < end && touches_own(cell, shadow, own, since, writes, changes)) cell++;
  }
  if (cell < end || !is_plain(access))
    look_at_global(thread, shadow, address, access, memory, data, &visit);
  // Another core has to see the value with the stamp, or it could not tell that it agrees.
  if (is_held && access & WRITE && !visit.rival) memcpy(memory, data, size);
  if (is_held) unlock(is_held);
  conclude(&visit, address, access, call);
}
