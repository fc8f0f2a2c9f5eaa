// Which accesses happen before which, by PTX's memory model.
//
// Most order comes from whole blocks and whole warps, and each of those needs just one time: that
// up to which all its accesses are settled. The rest is in clocks, which atomics pass on.
#include "emulator.h"

#define LEASE (1ul << LEASE_BITS)

INLINE u64 thread_agent(u64 block, u64 thread) { return block << 11 | thread; }
INLINE u64 warp_agent(u64 block, u64 thread) {
  return thread_agent(block, 1024 + thread / WARP_SIZE);
}
INLINE u64 block_agent(u64 block) { return warp_agent(block, 1024); }
INLINE u64 reading_agent(u64 block, u64 thread) { return warp_agent(block, thread) + 64; }
INLINE Pool *pool_of(const Block *block) { return &block->core->clocks; }

INLINE Knowledge *knowledge_of(const Thread *thread) {
  block_of(thread)->has_knowledge = true;
  return &block_of(thread)->knowledge[thread->index];
}

static void lease_time(Block *block) {
  Grid *grid = grid_of(block);
  block->now = __atomic_fetch_add(&grid->time, LEASE, __ATOMIC_RELAXED);
  if (block->now + LEASE > LAST_TIME) give_up(block->core, OUTCOME_OUT_OF_TIME);
  ((u32 *)grid->owners)[(block->now - grid->since) / LEASE] = block->number;
}

// Later than every access of the block so far.
static Time tick(Block *block) {
  if (++block->now % LEASE == 0) lease_time(block);
  return block->now;
}

void begin_order(Block *block) {
  if (block->has_knowledge) memset(block->knowledge, 0, block->size * sizeof(Knowledge));
  block->known = nullptr, block->informed = 0, block->has_knowledge = false;
  block->has_polled[NEAR] = block->has_polled[FAR] = false;
  lease_time(block);
  block->settled = block->now << TIME_SHIFT;
  block->fresh = block->since = grid_of(block)->since << TIME_SHIFT;
}

void learn(Thread *thread, Clock *clock) {
  Block *block = block_of(thread);
  if (!clock) return;
  Knowledge *own = knowledge_of(thread);
  own->known = joined(pool_of(block), own->known, clock);
  block->informed |= 1u << thread->index / WARP_SIZE;
}

void order_block(Block *block) {
  block->settled = tick(block) << TIME_SHIFT;
  Clock *last = nullptr;
  for (u64 index = 0; block->informed && index < block->size; index++) {
    Clock **own = &block->knowledge[index].known;
    if (*own && *own != last) block->known = joined(pool_of(block), block->known, last = *own);
    *own = nullptr;
  }
  block->informed = 0;
}

static void share_clocks(Block *block, Clock **first, u32 lanes) {
  const u64 step = sizeof(Knowledge) / sizeof(Clock *);
  Clock *all = nullptr, *last = nullptr;
  FOR_EACH_BIT(lane, lanes)
    if (first[lane * step] != last) all = joined(pool_of(block), all, last = first[lane * step]);
  if (all) FOR_EACH_BIT(lane, lanes) first[lane * step] = all;
}

// That includes what one lane has observed, for a fence in any: LLVM's libc takes locks so.
static void share_knowledge(Block *block, const Warp *warp, u32 lanes) {
  if (!(block->informed >> (warp - block->warps) & 1)) return;
  Knowledge *own = knowledge_of(warp->lanes);
  share_clocks(block, &own->known, lanes);
  for (int scope = 0; scope < SCOPES; scope++) share_clocks(block, &own->observed[scope], lanes);
}

void order_lanes(Block *block, Warp *warp, u32 lanes) {
  Time now = tick(block), met[WARP_SIZE] = {};
  share_knowledge(block, warp, lanes);
  if (lanes == warp->live) return (void)(warp->settled = now);
  FOR_EACH_BIT(lane, lanes)
    for (int other = 0; other < WARP_SIZE; other++)
      met[other] = MAX(met[other], warp->met[lane][other]);
  FOR_EACH_BIT(lane, lanes) met[lane] = now;
  FOR_EACH_BIT(lane, lanes) memcpy(warp->met[lane], met, sizeof met);
  warp->last_partial = now;
}

// A shuffle or vote makes no write visible. But the lanes' reads are over, and NVIDIA's own
// cooperative groups count on it to pass on what one lane has acquired.
void order_exchange(Block *block, Warp *warp, u32 lanes) {
  Time now = tick(block);
  share_knowledge(block, warp, lanes);
  FOR_EACH_BIT(lane, lanes) warp->exchanged[lane] = now;
}

static bool knows(const Thread *thread, u64 agent, Stamp stamp) {
  const Block *block = block_of(thread);
  return time_of(stamp) < known_until(block->known, agent) ||
         (block->informed &&
          time_of(stamp) < known_until(block->knowledge[thread->index].known, agent));
}

// By way of atomics, or of a barrier for only some warps.
bool is_known(const Thread *thread, u64 owner, Stamp stamp) {
  return knows(thread, block_agent(owner), stamp) ||
         knows(thread, warp_agent(owner, thread_of(stamp)), stamp) ||
         knows(thread, thread_agent(owner, thread_of(stamp)), stamp);
}

// Whether a read is over, though the model does not put it in order: it came before a shuffle or
// vote, or before a barrier and a flag that its block then set. Thrust works in place by the
// second.
bool has_been_read(const Thread *thread, u64 owner, Stamp read) {
  const Block *block = block_of(thread);
  if (knows(thread, reading_agent(owner, thread_of(read)), read)) return true;
  if (owner != block->number)
    return block->has_polled[FAR] && read < ((Stamp *)grid_of(block)->signalled)[owner];
  return !((read ^ thread->stamp) & WARP_MASK) &&
         time_of(read) < warp_of(thread)->exchanged[thread_of(read) % WARP_SIZE];
}

static View view_of(Thread *thread) {
  Block *block = block_of(thread);
  const Warp *warp = warp_of(thread);
  View view = {knowledge_of(thread)->known, time_of(block->settled), warp->settled,
               warp->exchanged[thread->index % WARP_SIZE], tick(block)};
  view.known = joined(pool_of(block), view.known, block->known);
  Time settled = MAX(view.block, view.warp), *met = warp->met[thread->index % WARP_SIZE];
  for (u64 lane = 0; warp->last_partial > settled && lane < WARP_SIZE; lane++)
    if (met[lane] > settled) {
      u64 agent = thread_agent(block->number, warp->lanes->index + lane);
      view.known = raised(pool_of(block), view.known, agent, met[lane]);
    }
  thread->stamp = stamp_now(thread);
  return view;
}

static Clock *clock_of(const Thread *thread, View *view) {
  Pool *pool = pool_of(block_of(thread));
  u64 block = block_of(thread)->number;
  Clock *clock = view->known;
  if (view->block) clock = raised(pool, clock, block_agent(block), view->block);
  if (view->warp > view->block)
    clock = raised(pool, clock, warp_agent(block, thread->index), view->warp);
  if (view->warps_reads > MAX(view->block, view->warp))
    clock = raised(pool, clock, reading_agent(block, thread->index), view->warps_reads);
  if (view->own) clock = raised(pool, clock, thread_agent(block, thread->index), view->own);
  *view = (View){clock};
  return clock;
}

Clock *past_of(Thread *thread) {
  View view = view_of(thread);
  return clock_of(thread, &view);
}

Clock *past_of_warp(Block *block, Warp *warp) {
  order_lanes(block, warp, warp->live);
  return past_of(warp->lanes + __builtin_ctz(warp->live));
}

static void acquire(Thread *thread, int scope, Clock *clock) {
  learn(thread, clock);
  if (clock && scope == FAR) block_of(thread)->fresh = thread->stamp;
}

void observe(Thread *thread, int scope, Clock *clock, bool acquires) {
  if (acquires || !clock) return acquire(thread, scope, clock);
  Clock **observed = &knowledge_of(thread)->observed[scope];
  *observed = joined(pool_of(block_of(thread)), *observed, clock);
  block_of(thread)->informed |= 1u << thread->index / WARP_SIZE;
}

INLINE int scopes_of(u64 strength) { return strength == STRENGTH_DEVICE ? SCOPES : 1; }

EXPORT void fence(Thread *thread, u64 strength, u64 effects) {
  Knowledge *own = knowledge_of(thread);
  for (int scope = 0; effects & EFFECT_ACQUIRES && scope < scopes_of(strength); scope++)
    acquire(thread, scope, own->observed[scope]), own->observed[scope] = nullptr;
  if (!(effects & EFFECT_RELEASES)) return;
  View view = view_of(thread);
  for (int scope = 0; scope < scopes_of(strength); scope++) own->fenced[scope] = view;
}

// A byte's or half's atomic is made from its word's, so that counts only for the bytes it changed.
static void watch_atomic(Thread *thread, u64 address, u64 access, u64 changed, Call *call) {
  if (access & MAY_OVERHANG) {
    if (!changed) return;
    u64 low = __builtin_ctzl(changed) / 8, high = (63 - __builtin_clzl(changed)) / 8;
    u64 size = low == high ? 1 : low / 2 == high / 2 ? 2 : 4;
    address += low & -size, access = (access & ~SIZE_MASK) | size;
  }
  if (!changed) access &= ~WRITE;
  if (address < GLOBAL_END) watch_global(thread, address, access, call, 0, 0);
  else watch_shared(thread, address - SHARED, access, call, 0, 0);
}

static bool has_fenced(const Thread *thread) {
  const View *view = &block_of(thread)->knowledge[thread->index].fenced[NEAR];
  return block_of(thread)->has_knowledge && (view->own || view->known);
}

// An atomic or volatile access that has just been made, at a generic address.
EXPORT void synchronise(Thread *thread, u64 address, u64 access, u64 effects, u64 changed,
                        Call *call) {
  Block *block = block_of(thread);
  bool is_global = address < GLOBAL_END, is_fenced = has_fenced(thread);
  if (!is_global && !is_in_window(address, SHARED)) return;
  int scopes = is_global ? scopes_of(strength_of(tag_of(access))) : 1;
  Table *tables[] = {&block->released, &block->core->released};
  Clock *before[SCOPES] = {};
  // NVIDIA's guide has the last block to draw a ticket read the others' results, with no fence.
  bool acquires =
      effects & EFFECT_ACQUIRES || (effects & EFFECT_DRAWS_TICKET && is_fenced && changed);
  for (int scope = 0; effects & EFFECT_OBSERVES && scope < scopes; scope++)
    if (tables[scope]->count)
      observe(thread, scope, before[scope] = released_at(tables[scope], address), acquires);
  if (access & OBSERVES && !changed) block->has_polled[is_global] = true;
  if (is_global && effects == EFFECT_STORES)
    ((Stamp *)grid_of(block)->signalled)[block->number] = block->settled;

  watch_atomic(thread, address, access, changed, call);

  Clock *past = effects & EFFECT_RELEASES && effects & EFFECT_STORES ? past_of(thread) : nullptr;
  for (int scope = 0; effects & EFFECT_STORES && scope < scopes; scope++) {
    Clock *own = past || !is_fenced ? past : clock_of(thread, &knowledge_of(thread)->fenced[scope]);
    if (own || tables[scope]->count)
      release_at(block->core, tables[scope], address, joined(pool_of(block), before[scope], own));
  }
}
