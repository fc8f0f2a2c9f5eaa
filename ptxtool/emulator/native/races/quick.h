// The commonest cases of a weak access to a word, in a few instructions. Each gives false, and
// changes nothing, where visit.h has to take a closer look.
#pragma once
#include "emulator.h"

#define UNUSUAL (MARK | STRENGTH_AGREED << NUMBER_BITS)

// Whether an access to shared memory came before a barrier, or was a plain one of the same thread.
INLINE bool is_behind(Stamp earlier, Stamp own, Stamp settled) {
  return (earlier < settled) | !((earlier ^ own) & (THREAD_MASK | UNUSUAL));
}

// Of readers in one block, the second to keep is one of another warp, or else the one before.
INLINE void keep_reader(Stamp *cell, u64 stride, Stamp own, Stamp settled) {
  Stamp last = cell[READ * stride], other = cell[OTHER_READ * stride];
  bool stays = !((last ^ own) & THREAD_MASK) | ((other >= settled) & !!((other ^ own) & WARP_MASK));
  cell[OTHER_READ * stride] = __builtin_unpredictable(stays) ? other : last;
  cell[READ * stride] = own;
}

INLINE bool reads_shared(Stamp *cell, Stamp own, Stamp settled) {
  if (RARELY(!is_behind(cell[WRITTEN], own, settled))) return false;
  keep_reader(cell, SHARED_STRIDE, own, settled);
  return true;
}

INLINE bool writes_shared(Stamp *cell, Stamp own, Stamp settled, bool changes) {
  if (!changes && cell[READ * SHARED_STRIDE] >= settled) return false;
  if (!is_behind(cell[WRITTEN], own, settled) ||
      !is_behind(cell[READ * SHARED_STRIDE], own, settled) ||
      !is_behind(cell[OTHER_READ * SHARED_STRIDE], own, settled))
    return false;
  cell[WRITTEN] = own;
  return true;
}

// Tiles walk through more rows at once than the processor would follow by itself.
INLINE void fetch_ahead(const Stamp *cell) { __builtin_prefetch(cell + 32); }

// Of an object that this launch has not written, as most inputs are. It needs no lock.
INLINE bool reads_input(Stamp *cell, u64 stride, Stamp own, const Block *block) {
  Stamp last = cell[READ * stride];
  if (last >= (MARK | block->fresh)) return true;
  if ((last & ~MARK) < block->since) {
    fetch_ahead(cell + READ * stride), fetch_ahead(cell + OTHER_READ * stride);
    return cell[READ * stride] = own, true;
  }
  if ((last ^ own) >> (TIME_SHIFT + LEASE_BITS) == 0)
    return keep_reader(cell, stride, own, block->settled), true;
  if (last & MARK || block->known || block->informed || owner_of(block, last) == block->number)
    return false;
  cell[OTHER_READ * stride] = last, cell[READ * stride] = MARK | own;
  return true;
}

// Whether an access to global memory was in an earlier launch, or the thread's own just now.
INLINE bool is_past(Stamp earlier, Stamp own, Stamp since) {
  return (earlier < since) | !((earlier ^ own) & (~TAG_MASK | UNUSUAL));
}

// Of a word that no other thread has used.
INLINE bool touches_own(Stamp *cell, const Shadow *shadow, Stamp own, Stamp since, bool writes,
                        bool changes) {
  fetch_ahead(cell);
  if (!is_past(cell[WRITTEN], own, since)) return false;
  Stamp last = shadow->read == since ? cell[READ * shadow->stride] & ~MARK : 0;
  if (last >= since && writes && !changes) return false;
  if (last >= since && !(is_past(last, own, since) && cell[OTHER_READ * shadow->stride] < since))
    return false;
  cell[writes ? WRITTEN : READ * shadow->stride] = own;
  return true;
}
