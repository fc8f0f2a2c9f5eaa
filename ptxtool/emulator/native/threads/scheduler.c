// A core runs a block at a time, in it a warp at a time, and in that a lane at a time.
#include "emulator.h"
#include "threads/switch.h"

#define SPARE_THREADS 8192
#define BREATH 20000000  // nanoseconds, after which Python gets to see signals
// A block gives its turn to another after so many sweeps in which threads paused.
#define MOST_IDLE_SWEEPS 4
#define MOST_PAUSES 64

u64 nanoseconds();

// From any stack. The launch is over.
void give_up(Core *core, int outcome) { _longjmp(core->escape, outcome); }

// Each ready lane runs until it stops, and then starts the next. False if one needs the host.
static bool run_lanes(Core *core, Block *block, Warp *warp) {
  Context *first, **link = &first;
  Stamp now = block->now << TIME_SHIFT;
  FOR_EACH_BIT(lane, warp->ready) {
    Thread *thread = warp->lanes + lane;
    if (thread->state == STATE_NEW)
      thread->context = (Context){thread->stack_top - RETURN_ADDRESS_SIZE, (u64)begin_thread};
    thread->stamp = now | thread->index << TAG_BITS;
    *link = &thread->context, link = &thread->next;
  }
  *link = &core->context, core->thread = 0;
  switch_context(&core->context, first);

  u32 ran = warp->ready, in[STATE_CALL] = {};
  if (core->thread) ran &= (1u << ((Thread *)core->thread - warp->lanes)) - 1;
  u8 usual = warp->lanes[__builtin_ctz(warp->ready)].state;
  u32 unusual = 0;
  FOR_EACH_BIT(lane, ran) unusual |= (u32)((u8)warp->lanes[lane].state != usual) << lane;
  if (ran) in[usual] = ran & ~unusual;
  FOR_EACH_BIT(lane, unusual) in[(u8)warp->lanes[lane].state] |= 1u << lane;
  warp->ready &= ~ran, warp->live &= ~in[STATE_DONE], warp->paused |= in[STATE_PAUSED];
  warp->at_barrier |= in[STATE_BARRIER], warp->meeting |= in[STATE_WARP];
  warp->converging |= in[STATE_CONVERGE];
  block->has_advanced |= in[STATE_DONE];
  return !core->thread;
}

static bool run_warp(Core *core, Block *block, Warp *warp) {
  do {
    if (!run_lanes(core, block, warp)) return false;
    block->has_advanced |= warp->meeting && complete_meetings(block, warp);
    if (warp->converging) converge(block, warp);
    if (core->clocks.made) collect_clocks(core);
  } while (warp->ready && !warp->paused);
  if (!warp->live) block->live &= ~(1u << (warp - block->warps));
  else if (warp->at_barrier == warp->live) arrive_at_barrier(block, warp);
  return true;
}

// After each warp has had a turn. True if the block should let another one run.
static bool end_sweep(Core *core, Block *block) {
  open_full_barriers(block);
  u32 ready = 0, paused = 0;
  FOR_EACH_BIT(index, block->live) {
    Warp *warp = &block->warps[index];
    paused |= warp->paused;
    ready |= warp->ready |= warp->paused;
    warp->paused = 0;
  }
  if (!ready) give_up(core, OUTCOME_DEADLOCK);
  block->pauses += !!paused;
  block->idle_sweeps = block->has_advanced ? 0 : block->idle_sweeps + !!paused;
  block->has_advanced = false;
  block->cursor = 0;
  return block->idle_sweeps >= MOST_IDLE_SWEEPS || block->pauses >= MOST_PAUSES;
}

static bool has_paused(const Block *block) {
  FOR_EACH_BIT(index, block->live) if (block->warps[index].paused) return true;
  return false;
}

static void enqueue(Core *core, Block *block) {
  block->next = nullptr;
  *(core->first ? &core->last->next : &core->first) = block;
  core->last = block;
}

static Block *next_turn(Core *core) {
  Grid *grid = core->grid;
  u64 threads = grid->ntid_x * grid->ntid_y * grid->ntid_z;
  u64 most = MIN(MAX_RESIDENT_BLOCKS, MAX_RESIDENT_THREADS / threads);
  if (core->resident < most && grid->next_block < grid->block_limit) {
    u64 number = __atomic_fetch_add(&grid->next_block, 1, __ATOMIC_RELAXED);
    if (number < grid->block_limit) {
      Block *block = take_block(core, number);
      core->block = (u64)block;
      if (grid->checks_races) begin_order(block);
      return block;
    }
  }
  Block *block = core->first;
  if (block) core->first = block->next;
  core->block = (u64)block;
  return block;
}

__attribute__((noinline)) static int run_blocks(Core *core) {
  u64 deadline = nanoseconds() + BREATH, turns = 0;
  for (Block *block = (Block *)core->block;;) {
    if (!block) {
      if (!(block = next_turn(core))) return OUTCOME_FINISHED;
      block->pauses = block->idle_sweeps = 0;
    }
    for (; block->cursor < block->warp_count; block->cursor++) {
      Warp *warp = &block->warps[block->cursor];
      if (!warp->ready) continue;
      if (++turns % 16 == 0 && nanoseconds() > deadline) return OUTCOME_BREATH;
      if (!run_warp(core, block, warp)) return OUTCOME_REQUEST;
    }
    if (core->grid->is_served && !block->was_served && has_paused(block)) {
      block->was_served = true;
      return OUTCOME_IDLE;
    }
    block->was_served = false;
    // Once a block has failed, only earlier ones can change the report.
    if (!block->live || block->number >= core->grid->block_limit) retire_block(block);
    else if (end_sweep(core, block)) enqueue(core, block);
    else continue;
    block = nullptr, core->block = 0;
  }
}

EXPORT int advance(Core *core) {
  int outcome = _setjmp(core->escape);
  return outcome ? outcome : run_blocks(core);
}

// After each launch, however it ended.
EXPORT void reset_core(Core *core) {
  if (core->block) retire_block((Block *)core->block);
  for (Block *block; (block = core->first);) core->first = block->next, retire_block(block);
  drop_spare_blocks(core, SPARE_THREADS);
  clear_table(&core->released);
  free_clocks(&core->clocks);
  core->block = core->random = 0;
  core->launch++;
}

EXPORT Core *new_core(Grid *grid) {
  Core *core = calloc(1, sizeof(Core));
  if (core) core->grid = grid, core->launch = 1;
  return core;
}

EXPORT void free_core(Core *core) {
  drop_spare_blocks(core, 0);
  free(core);
}
