// Watches an access to shared memory, whose stamps are its block's own.
#include "races/visit.h"

INLINE void visit_shared(Thread *thread, u64 address, u64 access, Call *call, const u64 *data,
                         bool writes, bool is_copy) {
  Block *block = block_of(thread);
  u64 offset = shared_offset(block, address);
  Visit visit = {
      thread, thread->stamp | tag_of(access), block->settled, true, writes, access & OBSERVES,
      is_copy};
  visit_all(&visit, &block->shadow, offset, size_of(access), (u8 *)block->shared + offset, data);
  conclude(&visit, SHARED + address, access, call);
}

__attribute__((noinline)) static void look_at_shared(Thread *thread, u64 address, u64 access,
                                                     Call *call, u64 low, u64 high) {
  if (access & WRITE) visit_shared(thread, address, access, call, (u64[]){low, high}, true, false);
  else visit_shared(thread, address, access, call, nullptr, false, false);
}

EXPORT void watch_shared(Thread *thread, u64 address, u64 access, Call *call, u64 low, u64 high) {
  const Block *block = block_of(thread);
  Stamp *cell = block->shadow.words + shared_offset(block, address) / 4,
        *end = cell + size_of(access) / 4;
  Stamp own = thread->stamp | tag_of(access), settled = block->settled;
  const u32 *memory = (u32 *)block->shared + (cell - block->shadow.words);
  if (is_plain(access) && access & WRITE) {
    bool changes = *memory != (u32)low;
    while (cell < end && writes_shared(cell, own, settled, changes)) cell++;
  } else if (is_plain(access))
    while (cell < end && reads_shared(cell, own, settled)) cell++;
  if (cell < end || !is_plain(access)) look_at_shared(thread, address, access, call, low, high);
}

void watch_copy(Thread *thread, u64 address, u64 access, Call *call, u64 low, u64 high) {
  visit_shared(thread, address, access, call, (u64[]){low, high}, true, true);
}
