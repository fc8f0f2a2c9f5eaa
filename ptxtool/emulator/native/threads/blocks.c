// A block's memory: its records, shared memory and stacks. It is used again for later blocks.
#include "emulator.h"

#define PAGE 4096
#define MAX_LOCAL (512ul << 10)
#define STAGGER (64 * 67)  // keeps the stacks of neighbours apart in the cache

void *needed(Core *core, void *memory) {
  if (!memory || memory == (void *)-1) give_up(core, OUTCOME_OUT_OF_MEMORY);
  return memory;
}

// Zeroed memory that costs nothing until it is touched.
void *reserve(Core *core, u64 size, int pages) {
  enum { READABLE_AND_WRITABLE = 3 };
  void *memory = needed(core, mmap(nullptr, size, READABLE_AND_WRITABLE, RESERVING, -1, 0));
  madvise(memory, size, pages);
  return memory;
}

static u64 carve(u64 *used, u64 size) {
  u64 start = *used;
  *used = ROUNDED_UP(start + size, 64);
  return start;
}

static Block *new_block(Core *core, u64 size) {
  u64 warps = ROUNDED_UP(size, WARP_SIZE) / WARP_SIZE, used = ROUNDED_UP(sizeof(Block), 64);
  // A thread's memory is a margin, its host stack, which grows down, and its local memory.
  u64 depth = MIN(64ul << 20, MAX(2 * MAX_LOCAL, (512ul << 20) / size));
  u64 below = ROUNDED_UP(2 * core->grid->largest_frame + depth + (64 << 10), PAGE);
  u64 stride = below + MAX_LOCAL + STAGGER;
  u64 threads = carve(&used, size * sizeof(Thread));
  u64 shared = carve(&used, MAX_SHARED + 64);
  u64 knowledge = carve(&used, size * sizeof(Knowledge));
  u64 copies = carve(&used, size * sizeof(Copies));
  u64 met = carve(&used, warps * sizeof(Time[WARP_SIZE][WARP_SIZE]));
  u64 words = carve(&used, PLANES * SHARED_STRIDE * sizeof(Stamp));
  u64 bytes = carve(&used, 4 * PLANES * SHARED_STRIDE * sizeof(Stamp));
  u64 stacks = carve(&used, size * stride);

  Block *block = reserve(core, used, SMALL_PAGES);
  u64 base = (u64)block;
  block->core = core, block->grid = (u64)core->grid;
  block->size = size, block->warp_count = warps;
  block->mapped = used, block->largest_frame = core->grid->largest_frame;
  block->threads = base + threads, block->thread_size = sizeof(Thread);
  block->shared = base + shared;
  block->knowledge = (Knowledge *)(base + knowledge), block->copies = (Copies *)(base + copies);
  block->shadow = (Shadow){0, SHARED_STRIDE, (Stamp *)(base + words), (Stamp *)(base + bytes)};
  for (u64 warp = 0; warp < warps; warp++) {
    block->warps[warp].lanes = (Thread *)block->threads + warp * WARP_SIZE;
    block->warps[warp].met = (Time(*)[WARP_SIZE])(base + met) + warp * WARP_SIZE;
  }
  for (u64 index = 0; index < size; index++) {
    Thread *thread = (Thread *)block->threads + index;
    thread->block = base, thread->index = index;
    thread->local = thread->stack_top = base + stacks + index * stride + below;
    thread->stack_floor = thread->stack_top - depth;
    thread->kernel_call.thread = thread;
  }
  return block;
}

static Block *spare_block(Core *core, u64 size) {
  for (Block **link = &core->spare, *block; (block = *link); link = &block->next)
    if (block->size == size && block->largest_frame >= core->grid->largest_frame) {
      *link = block->next;
      return block;
    }
  return new_block(core, size);
}

static void join_launch(Block *block, const Grid *grid) {
  block->launch = block->core->launch;
  block->slots = (Slot *)grid->slots, block->shared_spans = (Span *)grid->shared_spans;
  u32 width = grid->ntid_x, height = grid->ntid_y;
  for (u32 index = 0; index < block->size; index++) {
    Thread *thread = (Thread *)block->threads + index;
    thread->tid_x = index % width;
    thread->tid_y = index / width % height;
    thread->tid_z = index / width / height;
    thread->kernel_call.site_and_callee = grid->kernel;
    thread->polled = 0;
  }
}

Block *take_block(Core *core, u64 number) {
  const Grid *grid = core->grid;
  Block *block = spare_block(core, grid->ntid_x * grid->ntid_y * grid->ntid_z);
  if (block->launch != core->launch) join_launch(block, grid);
  block->number = number;
  block->ctaid_x = number % grid->nctaid_x;
  block->ctaid_y = number / grid->nctaid_x % grid->nctaid_y;
  block->ctaid_z = number / grid->nctaid_x / grid->nctaid_y;
  memset((u8 *)block->shared, UNDEFINED_BYTE, grid->shared_size);
  memset((u8 *)block->shared, 0, grid->zeroed_shared);
  memset(block->gatherings, 0, sizeof block->gatherings);
  block->live = (1ul << block->warp_count) - 1, block->cursor = 0;
  for (u64 index = 0; index < block->warp_count; index++) {
    Warp *warp = &block->warps[index];
    warp->live = warp->ready = (1ul << MIN(WARP_SIZE, block->size - index * WARP_SIZE)) - 1;
    warp->paused = warp->meeting = warp->converging = warp->at_barrier = warp->arrived = 0;
    warp->waited = warp->has_parted = 0;
    FOR_EACH_BIT(lane, warp->live) warp->lanes[lane].state = STATE_NEW;
  }
  core->resident++;
  return block;
}

void retire_block(Block *block) {
  Core *core = block->core;
  forget_copies(block);
  clear_table(&block->released);
  block->next = core->spare;
  core->spare = block;
  core->resident--;
}

// Keeps those that were used last, up to so many threads.
void drop_spare_blocks(Core *core, u64 keeping) {
  Block **link = &core->spare;
  for (u64 kept = 0; *link && (kept += MAX((*link)->size, WARP_SIZE)) <= keeping;)
    link = &(*link)->next;
  for (Block *block; (block = *link);) {
    *link = block->next;
    munmap(block, block->mapped);
  }
}
