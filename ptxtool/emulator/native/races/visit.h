// Compares each access with the earlier ones to the same memory, and then stamps that memory.
#pragma once
#include "races/quick.h"

typedef struct {
  Thread *thread;
  Stamp own;
  Stamp settled;  // lower stamps are in order with everything
  bool is_shared, writes, observes, is_copy;
  Stamp rival;  // the earlier access, if there is a race
  bool rival_wrote;
} Visit;

// One byte's or word's stamps.
typedef struct {
  Stamp *at;
  u64 stride;
} Cell;
#define IN(cell, plane) (cell).at[(plane) * (cell).stride]

enum { IN_ORDER, OTHER_LANE, OTHER_WARP, OTHER_BLOCK };

// How far away the thread is that made an earlier access, unless that is in order with this one.
INLINE int distance(const Visit *visit, Stamp earlier) {
  if (earlier < visit->settled) return IN_ORDER;
  const Block *block = block_of(visit->thread);
  u64 owner = visit->is_shared ? block->number : owner_of(block, earlier);
  u64 differs = earlier ^ visit->own;
  int found = OTHER_BLOCK;
  if (owner == block->number) {
    if (earlier < block->settled || !(differs & THREAD_MASK)) return IN_ORDER;
    found = differs & WARP_MASK ? OTHER_WARP : OTHER_LANE;
  }
  if (found == OTHER_LANE) {
    const Warp *warp = warp_of(visit->thread);
    Time time = time_of(earlier), *met = warp->met[visit->thread->index % WARP_SIZE];
    if (time < warp->settled ||
        (time < warp->last_partial && time < met[thread_of(earlier) % WARP_SIZE]))
      return IN_ORDER;
  }
  bool may_know = block->known || block->informed;
  return may_know && is_known(visit->thread, owner, earlier) ? IN_ORDER : found;
}

INLINE void accuse(Visit *visit, Stamp earlier, bool wrote) {
  if (!visit->rival) visit->rival = earlier, visit->rival_wrote = wrote;
}

// Two atomic or volatile accesses never race if each is within the other's scope.
static void check(Visit *visit, Stamp earlier, bool wrote) {
  u64 weaker = MIN(strength_of(earlier), strength_of(visit->own));
  int far = weaker == STRENGTH_DEVICE ? IN_ORDER : distance(visit, earlier);
  if (!far || (weaker == STRENGTH_BLOCK && far < OTHER_BLOCK)) return;
  const Block *block = block_of(visit->thread);
  u64 owner = far == OTHER_BLOCK ? owner_of(block, earlier) : block->number;
  if (wrote || !has_been_read(visit->thread, owner, earlier)) accuse(visit, earlier, wrote);
}

INLINE void check_pair(Visit *visit, Cell cell, int plane) {
  Stamp last = IN(cell, plane) & ~MARK;
  if (last < visit->settled) return;  // and so is the other
  check(visit, last, plane == UPDATED);
  if (IN(cell, plane + 1) >= visit->settled) check(visit, IN(cell, plane + 1), plane == UPDATED);
}

// Of many accesses that may overlap, two are kept: the last, and the one farthest from it. Whatever
// barrier is missing, a later access is then out of order with one of those. Gives that distance.
INLINE int keep_pair(Visit *visit, Cell cell, int plane) {
  Stamp last = IN(cell, plane) & ~MARK;
  IN(cell, plane) = visit->own;
  if (last < visit->settled) return IN_ORDER;
  int far = distance(visit, last),
      farther = far == OTHER_BLOCK ? far : distance(visit, IN(cell, plane + 1));
  if (far && far >= farther) IN(cell, plane + 1) = last;
  return MAX(far, farther);
}

// An update comes before whatever follows a read that has seen it, with no fence.
static void check_updates(Visit *visit, Cell cell) {
  bool is_seen = IN(cell, UPDATED) & MARK && block_of(visit->thread)->has_polled[!visit->is_shared];
  if (!is_seen || visit->observes) check_pair(visit, cell, UPDATED);
  if (visit->observes && visit->writes) IN(cell, UPDATED) = IN(cell, OTHER_UPDATE) = 0;
  else if (visit->observes) IN(cell, UPDATED) |= MARK;
}

// Threads may all write the same value, and each may then read it. To write back a value that has
// been read, as C++ streams do with their width, is only to read it again.
INLINE void visit_cell(Visit *visit, Cell cell, bool changes) {
  Stamp written = IN(cell, WRITTEN) & ~MARK;
  bool has_updates = IN(cell, WRITTEN) & MARK, is_weak = strength_of(visit->own) == STRENGTH_WEAK;
  bool agrees = false;
  if (written >= visit->settled) {
    bool is_awaited = time_of(written) == LAST_TIME,
         was_agreed = strength_of(written) == STRENGTH_AGREED;
    int far = is_awaited ? OTHER_WARP : distance(visit, written);
    agrees =
        visit->writes && is_weak && !changes && (is_awaited ? visit->is_copy : far || was_agreed);
    if (far && !agrees && (visit->writes || !was_agreed || far == OTHER_WARP))
      accuse(visit, written, true);
  }
  if (has_updates && (IN(cell, UPDATED) & ~MARK) >= visit->settled) check_updates(visit, cell);
  else if (has_updates && time_of(written) != LAST_TIME) IN(cell, WRITTEN) = written;

  bool writes_back = is_weak && !changes && !agrees && !visit->is_copy &&
                     (IN(cell, READ) & ~MARK) >= visit->settled;
  if (!visit->writes || writes_back) {
    if (keep_pair(visit, cell, READ) == OTHER_BLOCK) IN(cell, READ) |= MARK;
    return;
  }
  if (!agrees) check_pair(visit, cell, READ);
  if (!is_weak) keep_pair(visit, cell, UPDATED), IN(cell, WRITTEN) = MARK | written;
  else if (visit->is_copy) IN(cell, WRITTEN) = MARK | LAST_TIME << TIME_SHIFT | visit->own;
  else IN(cell, WRITTEN) = visit->own | (u64)agrees * STRENGTH_AGREED << NUMBER_BITS;
}

// Stamps that stay behind in the bytes, or in the word, are of real accesses and so do no harm.
static void split(const Visit *visit, Cell word, Cell bytes) {
  bool has_updates = IN(word, WRITTEN) & MARK, has_reads = IN(word, READ) >= visit->settled;
  for (int plane = 0; plane < PLANES; plane++) {
    bool is_used = plane == WRITTEN || (plane < UPDATED ? has_reads : has_updates);
    if (is_used && IN(word, plane) >= visit->settled)
      for (int byte = 0; byte < 4; byte++) (&IN(bytes, plane))[byte] = IN(word, plane);
  }
  IN(word, WRITTEN) = SPLIT;
}

static bool is_settled(const Visit *visit, Cell bytes) {
  for (Cell byte = bytes; byte.at < bytes.at + 4; byte.at++) {
    Stamp written = IN(byte, WRITTEN), updated = written & MARK ? IN(byte, UPDATED) & ~MARK : 0;
    if (MAX(MAX(written & ~MARK, updated), IN(byte, READ) & ~MARK) >= visit->settled) return false;
  }
  return true;
}

static void visit_bytes(Visit *visit, Shadow *shadow, u64 offset, u64 size, u32 changed) {
  Cell word = {shadow->words + offset / 4, shadow->stride};
  Cell bytes = {shadow->bytes + offset / 4 * 4, 4 * shadow->stride};
  if (IN(word, WRITTEN) != SPLIT) split(visit, word, bytes);
  else if (visit->writes && !visit->is_shared) check_pair(visit, word, READ);  // see reads_input()
  bool merges = size == 4 && is_settled(visit, bytes);
  for (u64 byte = 0; !merges && byte < size; byte++, changed >>= 8)
    visit_cell(visit, (Cell){shadow->bytes + offset + byte, bytes.stride}, changed & 255);
  if (!merges && size == 4 && visit->is_copy) {  // a wait looks at whole words
    IN(word, WRITTEN) = IN(bytes, WRITTEN);
    for (int byte = 0; byte < 4; byte++) bytes.at[byte] = 0;
  }
  if (merges) IN(word, WRITTEN) = 0, visit_cell(visit, word, true);
}

// `data` is what a weak write is about to store over `memory`.
INLINE void visit_all(Visit *visit, Shadow *shadow, u64 offset, u64 size, const u8 *memory,
                      const u64 *data) {
  for (u64 at = 0; at < size; at += 4) {
    u32 changed = 0;
    if (visit->writes) {
      u32 old = size == 1 ? *memory : size == 2 ? *(u16 *)memory : *(u32 *)(memory + at);
      changed = old ^ data[at / 8 % 2] >> at % 8 * 8;
    }
    Cell word = {shadow->words + (offset + at) / 4, shadow->stride};
    if (size < 4 || IN(word, WRITTEN) == SPLIT)
      visit_bytes(visit, shadow, offset + at, MIN(size, 4), changed);
    else visit_cell(visit, word, changed);
  }
}

INLINE void conclude(const Visit *visit, u64 address, u64 access, Call *call) {
  if (RARELY(visit->rival))
    fail(STATE_RACE | visit->writes * WRITES | visit->rival_wrote * WROTE, address, visit->rival,
         site_of(access), call);
}

INLINE bool is_plain(u64 access) {
  return size_of(access) >= 4 && strength_of(tag_of(access)) == STRENGTH_WEAK;
}
