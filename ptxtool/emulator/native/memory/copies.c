// cp.async. A copy is made at once, but the race checker lets nobody touch its target until a wait.
#include "emulator.h"

INLINE u64 resized(u64 access, u64 size, u64 flags, u64 reach) {
  return (access & -(1ul << TAG_SHIFT)) | reach << REACH_SHIFT | flags | size;
}

static void remember(Thread *thread, struct Copy copy) {
  Block *block = block_of(thread);
  Copies *copies = &block->copies[thread->index];
  if (copies->count == copies->room) {
    copies->room = 2 * copies->room + 16;
    copies->items = needed(block->core, realloc(copies->items, copies->room * sizeof copy));
  }
  copies->items[copies->count++] = copy;
  block->has_copies = true;
}

// Up to 16 bytes, of which those after the first `used` are zeros.
static void copy_piece(Thread *thread, u64 to, u64 from, u64 used, u64 access, Call *call) {
  u64 size = size_of(access), data[2] = {}, step = used == size ? size : 1;
  bool is_checked = grid_of(block_of(thread))->checks_races;
  if (used && from % size)
    fail(STATE_WILD_ACCESS, from, resized(access, size, 0, REACH_GLOBAL), site_of(access), call);
  for (u64 at = 0; at < used; at += step) {
    u64 reading = resized(access, step, 0, REACH_GLOBAL);
    memcpy((u8 *)data + at, locate_global(thread, from + at, reading, call), step);
    if (is_checked) watch_global(thread, from + at, reading, call, 0, 0);
  }
  void *target = locate_shared(thread, to, access, call);
  if (is_checked) watch_copy(thread, to, access, call, data[0], data[1]);
  memcpy(target, data, size);
}

// In pieces of the access's size.
EXPORT void copy_to_shared(Thread *thread, u64 to, u64 from, u64 size, u64 used, u64 access,
                           Call *call) {
  Block *block = block_of(thread);
  u64 piece = size_of(access);
  if (!size) return;
  locate_shared(thread, to, access, call);
  locate_shared(thread, to + size - piece, access, call);
  if (grid_of(block)->checks_races) {
    u64 group = block->copies[thread->index].groups;
    remember(thread, (struct Copy){shared_offset(block, to), size, group, tag_of(access)});
  }
  for (u64 at = 0; at < size; at += piece)
    copy_piece(thread, to + at, from + at, MIN(used - at, piece), access, call);
}

EXPORT void copy_to_global(Thread *thread, u64 to, u64 from, u64 size, u64 access, Call *call) {
  u64 reading = resized(access, 16, 0, REACH_SHARED), data[2];
  for (u64 at = 0; at < size; at += 16) {
    memcpy(data, locate_shared(thread, from + at, reading, call), 16);
    void *target = locate_global(thread, to + at, access, call);
    if (grid_of(block_of(thread))->checks_races) {
      watch_shared(thread, from + at, reading, call, 0, 0);
      watch_global(thread, to + at, access, call, data[0], data[1]);
    }
    memcpy(target, data, 16);
  }
}

// The first copies of a thread become its ordinary writes, as of the stamp.
static void complete(Block *block, Copies *copies, u64 count, Stamp stamp) {
  for (const struct Copy *copy = copies->items; copy < copies->items + count; copy++) {
    Stamp *written = block->shadow.words + copy->offset / 4;
    for (u64 word = 0; word < copy->size / 4; word++)
      if (written[word] != SPLIT && time_of(written[word]) == LAST_TIME)
        written[word] = stamp | (written[word] & TAG_MASK);
  }
  copies->count -= count;
  if (count) memmove(copies->items, copies->items + count, copies->count * sizeof(struct Copy));
}

EXPORT void commit_copies(Thread *thread) { block_of(thread)->copies[thread->index].groups++; }

EXPORT void await_copies(Thread *thread, u64 groups_left) {
  Copies *copies = &block_of(thread)->copies[thread->index];
  u64 count = 0;
  for (u64 at = 0; at < copies->count; at++)
    if (copies->items[at].size && copies->items[at].group + groups_left < copies->groups)
      count = at + 1;
  complete(block_of(thread), copies, count, thread->stamp);
}

// The thread's copies so far are over when this phase of the barrier is seen to be.
void copies_tracked(Thread *thread, const u64 *barrier, bool phase) {
  u32 offset = (u64)barrier - block_of(thread)->shared;
  remember(thread, (struct Copy){offset, 0, phase, thread->stamp});
}

void copies_observed(Block *block, const u64 *barrier, bool phase) {
  if (!block->has_copies) return;
  for (Copies *copies = block->copies; copies < block->copies + block->size; copies++)
    for (u64 at = copies->count; at--;) {
      const struct Copy *item = &copies->items[at];
      if (!item->size && block->shared + item->offset == (u64)barrier && item->group == phase) {
        complete(block, copies, at + 1, item->stamp);
        break;
      }
    }
}

void forget_copies(Block *block) {
  if (!block->has_copies) return;
  for (Copies *copies = block->copies; copies < block->copies + block->size; copies++) {
    complete(block, copies, copies->count, 0);
    free(copies->items);
    *copies = (Copies){};
  }
  block->has_copies = false;
}
