// Barriers that live in a word of shared memory, and that threads poll.
#include "emulator.h"

#define MOST_ARRIVALS ((1 << 20) - 1)

typedef union {
  u64 word;
  struct {
    u64 pending : 20, expected : 20;
    s64 bytes : 21;  // of copies that have yet to come
    u64 phase : 1;
    u64 is_unseen : 1;   // nobody has waited for the last phase yet
    u64 is_invalid : 1;  // as in memory that is undefined
  };
} Mbarrier;

// What its arrivals have released is kept at its address, and that of its last phase after it.
#define LAST_PHASE 4

INLINE bool is_checked(const Thread *thread) { return grid_of(block_of(thread))->checks_races; }

static void expect(bool holds, u64 access, Call *call) {
  if (!holds) fail(STATE_BAD_MBARRIER, 0, 0, site_of(access), call);
}

static Mbarrier *mbarrier_at(Thread *thread, u64 address, u64 access, Call *call) {
  Mbarrier *barrier = locate_shared(thread, address, access, call);
  if (is_checked(thread)) watch_shared(thread, address, access, call, 0, 0);
  expect(!barrier->is_invalid && barrier->word, access, call);
  return barrier;
}

static void release_to(Thread *thread, u64 address) {
  Block *block = block_of(thread);
  Clock *past = past_of(thread), *before = released_at(&block->released, SHARED + address);
  past = joined(&block->core->clocks, before, past);
  release_at(block->core, &block->released, SHARED + address, past);
}

static void end_phase_if_due(Block *block, Mbarrier *barrier, u64 address) {
  if (barrier->pending || barrier->bytes) return;
  barrier->phase ^= 1, barrier->is_unseen = true, barrier->pending = barrier->expected;
  block->has_advanced = true;
  Clock *past = released_at(&block->released, SHARED + address);
  release_at(block->core, &block->released, SHARED + address + LAST_PHASE, past);
}

static void overwrite(Thread *thread, u64 address, Mbarrier value, u64 access, Call *call) {
  Block *block = block_of(thread);
  Mbarrier *barrier = locate_shared(thread, address, access, call);
  if (is_checked(thread)) watch_shared(thread, address, access, call, value.word, 0);
  release_at(block->core, &block->released, SHARED + address, nullptr);
  release_at(block->core, &block->released, SHARED + address + LAST_PHASE, nullptr);
  *barrier = value;
}

EXPORT void mbarrier_init(Thread *thread, u64 address, u64 count, u64 access, Call *call) {
  expect(count - 1 < MOST_ARRIVALS, access, call);
  overwrite(thread, address, (Mbarrier){.pending = count, .expected = count}, access, call);
}

EXPORT void mbarrier_invalidate(Thread *thread, u64 address, u64 access, Call *call) {
  overwrite(thread, address, (Mbarrier){.is_invalid = true}, access, call);
}

// Gives the state before.
EXPORT u64 mbarrier_arrive(Thread *thread, u64 address, u64 count, u64 flags, u64 access,
                           Call *call) {
  Mbarrier *barrier = mbarrier_at(thread, address, access, call), before = *barrier;
  expect(count + !!(flags & ARRIVAL_MUST_NOT_COMPLETE) <= barrier->pending, access, call);
  if (flags & ARRIVAL_RELEASES && is_checked(thread)) release_to(thread, address);
  if (flags & ARRIVAL_DROPS) barrier->expected -= count;
  barrier->pending -= count;
  end_phase_if_due(block_of(thread), barrier, address);
  return before.word;
}

EXPORT void mbarrier_expect_bytes(Thread *thread, u64 address, s64 bytes, u64 access, Call *call) {
  Mbarrier *barrier = mbarrier_at(thread, address, access, call);
  s64 sum = barrier->bytes + bytes;
  expect(-MOST_ARRIVALS <= sum && sum <= MOST_ARRIVALS, access, call);
  barrier->bytes = sum;
  end_phase_if_due(block_of(thread), barrier, address);
}

// The thread's copies so far belong to the barrier's current phase.
EXPORT void mbarrier_track_copies(Thread *thread, u64 address, u64 access, Call *call) {
  Mbarrier *barrier = mbarrier_at(thread, address, access, call);
  if (!is_checked(thread)) return;
  copies_tracked(thread, &barrier->word, barrier->phase);
  release_to(thread, address);
}

EXPORT u64 mbarrier_phase(u64 state) { return (Mbarrier){state}.phase; }

EXPORT u64 mbarrier_pending(u64 state) { return (Mbarrier){state}.pending; }

// Whether the phase of this parity is over.
EXPORT u64 mbarrier_test(Thread *thread, u64 address, u64 parity, u64 acquires, u64 access,
                         Call *call) {
  Block *block = block_of(thread);
  Mbarrier *barrier = mbarrier_at(thread, address, access, call);
  if (barrier->phase == (parity & 1)) return give_way(thread), false;
  if (barrier->is_unseen) copies_observed(block, &barrier->word, !barrier->phase);
  barrier->is_unseen = false;
  observe(thread, NEAR, released_at(&block->released, SHARED + address + LAST_PHASE), acquires);
  return true;
}
