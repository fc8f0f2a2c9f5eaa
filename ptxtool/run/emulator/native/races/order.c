// Which accesses happen before which, by PTX's memory model.
//
// Most order comes from whole blocks and whole warps, and each of those needs just one time: that
// up to which all its accesses are settled. The rest is in clocks, which atomics pass on.
#include "emulator.h"

#define LEASE (1ul << LEASE_BITS)

INLINE u64 thread_agent(u64 block, u64 thread) { return block << 11 | thread; }
INLINE u64 warp_agent(u64 block, u64 thread) { return thread_agent(block, 1024 + thread / WARP_SIZE); }
INLINE u64 block_agent(u64 block) { return warp_agent(block, 1024); }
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
  lease_time(block);
  block->settled = block->now << TIME_SHIFT;
  block->fresh = grid_of(block)->since << TIME_SHIFT;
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

static void share_knowledge(Block *block, const Warp *warp, u32 lanes) {
  if (!(block->informed >> (warp - block->warps) & 1)) return;
  Knowledge *own = knowledge_of(warp->lanes);
  Clock *all = nullptr;
  FOR_EACH_BIT(lane, lanes)
    if (!lane || !all || own[lane].known != own[lane - 1].known || !(lanes >> (lane - 1) & 1))
      all = joined(pool_of(block), all, own[lane].known);
  FOR_EACH_BIT(lane, lanes) own[lane].known = all;
}

void order_lanes(Block *block, Warp *warp, u32 lanes) {
  Time now = tick(block), met[WARP_SIZE] = {};
  share_knowledge(block, warp, lanes);
  if (lanes == warp->live) return (void)(warp->settled = now);
  FOR_EACH_BIT(lane, lanes)
    for (int other = 0; other < WARP_SIZE; other++) met[other] = MAX(met[other], warp->met[lane][other]);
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

// By way of atomics, or of a barrier for only some warps.
bool is_known(const Thread *thread, u64 owner, Stamp stamp) {
  const Block *block = block_of(thread);
  const Clock *clocks[] = {block->known, block->informed ? block->knowledge[thread->index].known : nullptr};
  u64 other = thread_of(stamp);
  u64 agents[] = {block_agent(owner), warp_agent(owner, other), thread_agent(owner, other)};
  for (int clock = 0; clock < 2; clock++)
    for (int agent = 0; clocks[clock] && agent < 3; agent++)
      if (time_of(stamp) < known_until(clocks[clock], agents[agent])) return true;
  return false;
}

static View view_of(Thread *thread) {
  Block *block = block_of(thread);
  const Warp *warp = warp_of(thread);
  View view = {knowledge_of(thread)->known, time_of(block->settled), warp->settled, tick(block)};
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
  if (view->warp > view->block) clock = raised(pool, clock, warp_agent(block, thread->index), view->warp);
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

// An atomic or volatile access that has just been made, at a generic address. It counts as a write
// only of the bytes that it `changed`, if it may be a narrower atomic in disguise.
EXPORT void synchronise(Thread *thread, u64 address, u64 access, u64 effects, u64 changed, Call *call) {
  Block *block = block_of(thread);
  bool is_shared = is_in_window(address, SHARED);
  if (address >= GLOBAL_END && !is_shared) return;
  int scopes = is_shared ? 1 : scopes_of(strength_of(tag_of(access)));
  Table *tables[] = {&block->released, &block->core->released};
  Knowledge *own = block->has_knowledge ? knowledge_of(thread) : nullptr;
  bool has_fenced = own && (own->fenced[NEAR].own || own->fenced[NEAR].known);
  // NVIDIA's guide has the last block to draw a ticket read the others' results, with no fence.
  bool acquires = effects & EFFECT_ACQUIRES || (effects & EFFECT_DRAWS_TICKET && has_fenced && changed);
  Clock *before[SCOPES] = {};
  for (int scope = 0; effects & EFFECT_OBSERVES && scope < scopes; scope++)
    if (tables[scope]->count)
      observe(thread, scope, before[scope] = released_at(tables[scope], address), acquires);

  u64 first = address, watched = changed ? access : access & ~WRITE;
  if (access & MAY_OVERHANG) {
    u64 low = changed ? __builtin_ctzl(changed) / 8 : 0, high = changed ? (63 - __builtin_clzl(changed)) / 8 : 0;
    u64 size = !changed ? 0 : low == high ? 1 : low / 2 == high / 2 ? 2 : 4;
    first += low & -size, watched = (watched & ~SIZE_MASK) | size;
  }
  if (size_of(watched))
    (is_shared ? watch_shared : watch_global)(thread, first - is_shared * SHARED, watched, call, 0, 0);

  if (!(effects & EFFECT_STORES)) return;
  Clock *past = effects & EFFECT_RELEASES ? past_of(thread) : nullptr;
  for (int scope = 0; scope < scopes && (past || has_fenced || tables[NEAR]->count + tables[FAR]->count); scope++) {
    Clock *released = past ? past : has_fenced ? clock_of(thread, &own->fenced[scope]) : nullptr;
    release_at(block->core, tables[scope], address, joined(pool_of(block), before[scope], released));
  }
}
