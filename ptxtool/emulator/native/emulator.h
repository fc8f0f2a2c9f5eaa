// What the parts call in each other. Generated code calls those that are exported.
#pragma once
#include "records.h"

// threads/
u64 stop(u64 state, u64 first, u64 second, u64 site, Call *);
u64 wait_as(Thread *, u64 state, u64 first, u64 second, u64 site, Call *);
void give_way(Thread *);
void begin_thread(Context *, Context *);
[[noreturn]] void give_up(Core *, int outcome);
void *needed(Core *, void *memory);
void *reserve(Core *, u64 size, int pages);
Block *take_block(Core *, u64 number);
void retire_block(Block *);
void drop_spare_blocks(Core *, u64 keeping);
int compare_places(const Thread *, const Thread *);
bool complete_meetings(Block *, Warp *);
void converge(Block *, Warp *);
void arrive_at_barrier(Block *, Warp *);
void open_full_barriers(Block *);
void permute(Thread *lanes);
void multiply(Thread *lanes);

// memory/
void *locate_global(Thread *, u64 address, u64 access, Call *);
void *locate_shared(Thread *, u64 address, u64 access, Call *);
void copies_tracked(Thread *, const u64 *barrier, bool phase);
void copies_observed(Block *, const u64 *barrier, bool phase);
void forget_copies(Block *);

// races/
Clock *joined(Pool *, Clock *, Clock *);
Clock *raised(Pool *, Clock *, u64 agent, Time);
Time known_until(const Clock *, u64 agent);
Clock *released_at(const Table *, u64 address);
void release_at(Core *, Table *, u64 address, Clock *);
void clear_table(Table *);
void collect_clocks(Core *);
void free_clocks(Pool *);

void begin_order(Block *);
void order_block(Block *);
void order_lanes(Block *, Warp *, u32 lanes);
void order_exchange(Block *, Warp *, u32 lanes);
Clock *past_of_warp(Block *, Warp *);
Clock *past_of(Thread *);
void learn(Thread *, Clock *);
void observe(Thread *, int scope, Clock *, bool acquires);
bool is_known(const Thread *, u64 block, Stamp);
bool has_been_read(const Thread *, u64 block, Stamp);

Shadow *shadow_for(Thread *, Slot *, u64 size);
void watch_global(Thread *, u64 address, u64 access, Call *, u64 low, u64 high);
void watch_shared(Thread *, u64 address, u64 access, Call *, u64 low, u64 high);
void watch_copy(Thread *, u64 address, u64 access, Call *, u64 low, u64 high);

[[noreturn]] INLINE void fail(u64 state, u64 first, u64 second, u64 site, Call *call) {
  stop(state, first, second, site, call);
  __builtin_unreachable();
}

INLINE Stamp stamp_now(const Thread *thread) {
  return block_of(thread)->now << TIME_SHIFT | thread->index << TAG_BITS;
}

// The number of the block that made a stamp of this launch.
INLINE u64 owner_of(const Block *block, Stamp stamp) {
  return ((u32 *)grid_of(block)->owners)[(time_of(stamp) - time_of(block->since)) >> LEASE_BITS];
}

INLINE bool is_in_window(u64 address, u64 window) { return (address - window) >> WINDOW_BITS == 0; }

// Where a valid shared address lies in its block's memory.
INLINE u64 shared_offset(const Block *block, u64 address) {
  return address + block->shared_spans[address >> VARIABLE_BITS].delta;
}
