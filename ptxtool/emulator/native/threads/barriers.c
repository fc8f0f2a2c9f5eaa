// A block's numbered barriers. They count whole warps, leaving out the threads that have exited.
#include "emulator.h"

INLINE u8 kind_of(const Thread *thread) { return thread->state >> 8; }
INLINE u8 number_of(const Thread *thread) { return thread->state >> 16; }

static u64 tally(const Block *block, u32 warps, u8 kind) {
  u64 votes = 0, voters = 0;
  FOR_EACH_BIT(index, warps) {
    const Warp *warp = &block->warps[index];
    FOR_EACH_BIT(lane, warp->arrived) votes += warp->lanes[lane].first, voters++;
  }
  return kind == BARRIER_POPC ? votes : kind == BARRIER_AND ? votes == voters : votes > 0;
}

static void order_gathering(Block *block, const Gathering *gathering) {
  if (gathering->waiting == block->live && !gathering->departed) return order_block(block);
  Clock *past = gathering->departed;
  FOR_EACH_BIT(index, gathering->waiting)
    past = joined(&block->core->clocks, past, past_of_warp(block, &block->warps[index]));
  FOR_EACH_BIT(index, gathering->waiting)
    FOR_EACH_BIT(lane, block->warps[index].arrived) learn(block->warps[index].lanes + lane, past);
}

static void open_barrier(Block *block, Gathering *gathering) {
  if (grid_of(block)->checks_races) order_gathering(block, gathering);
  if (gathering->waiting) {
    const Warp *first = &block->warps[__builtin_ctz(gathering->waiting)];
    u8 kind = kind_of(first->lanes + __builtin_ctz(first->arrived));
    u64 result = kind >= BARRIER_POPC ? tally(block, gathering->waiting, kind) : 0;
    FOR_EACH_BIT(index, gathering->waiting) {
      Warp *warp = &block->warps[index];
      if (kind >= BARRIER_POPC)
        FOR_EACH_BIT(lane, warp->arrived) warp->lanes[lane].result = result;
      warp->ready |= warp->arrived, warp->arrived = 0;
    }
  }
  *gathering = (Gathering){};
  block->has_advanced = true;
}

// All the warp's live lanes are at a barrier.
void arrive_at_barrier(Block *block, Warp *warp) {
  const Thread *first = warp->lanes + __builtin_ctz(warp->live);
  bool is_in_kernel = first->call == (u64)&first->kernel_call;
  u32 passing = 0;
  FOR_EACH_BIT(lane, warp->live) {
    const Thread *thread = warp->lanes + lane;
    bool is_beside = is_in_kernel && thread->site == first->site;
    if (!is_beside && (thread->state | first->state) & ALIGNED && compare_places(thread, first)) {
      block->core->thread = (u64)thread, block->core->other = (u64)first;
      give_up(block->core, OUTCOME_DIVERGED);
    }
    if (number_of(thread) != number_of(first)) return;  // and neither can complete
    passing |= (u32)(kind_of(thread) == BARRIER_ARRIVE) << lane;
  }
  Gathering *gathering = &block->gatherings[number_of(first)];
  gathering->expected = (first->state >> 32) / WARP_SIZE;
  if (passing && grid_of(block)->checks_races)
    gathering->departed =
        joined(&block->core->clocks, gathering->departed, past_of_warp(block, warp));
  warp->has_parted = false;
  warp->at_barrier = 0, warp->ready = passing, warp->arrived = warp->live & ~passing;
  if (warp->arrived) gathering->waiting |= 1u << (warp - block->warps);
  if (++gathering->count == gathering->expected) open_barrier(block, gathering);
}

void open_full_barriers(Block *block) {
  for (Gathering *each = block->gatherings; each < block->gatherings + BARRIERS; each++)
    if (!each->expected && each->waiting == block->live) return open_barrier(block, each);
}
