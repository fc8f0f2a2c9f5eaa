// Vector clocks, as trees that never change and so can share most of their nodes. Null knows
// nothing. A lock that a million threads take in turn costs each of them only a few nodes.
#include "emulator.h"

#define CHUNK_CLOCKS 512
#define FEWEST_TO_COLLECT 16384

struct Chunk {
  struct Chunk *next;
  Clock clocks[CHUNK_CLOCKS];
};

INLINE u64 branch_of(u64 agent, u64 height) { return agent >> 4 * height & 15; }
INLINE bool has_room(u64 height, u64 agent) { return !(agent >> 4 * height >> 4); }

static void recycle(Pool *pool, Clock *clock) {
  clock->below[0] = pool->unused, pool->unused = clock;
}

static Clock *stored(Pool *pool, const Clock *value) {
  if (!pool->unused) {
    Core *core = (Core *)((u8 *)pool - __builtin_offsetof(Core, clocks));
    struct Chunk *chunk = needed(core, calloc(1, sizeof *chunk));
    chunk->next = pool->chunks, pool->chunks = chunk;
    for (u64 index = CHUNK_CLOCKS; index--;) recycle(pool, chunk->clocks + index);
  }
  Clock *clock = pool->unused;
  pool->unused = clock->below[0], pool->made++;
  *clock = *value;
  return clock;
}

Time known_until(const Clock *clock, u64 agent) {
  while (clock && has_room(clock->height, agent)) {
    if (!clock->height) return clock->times[agent];
    u64 branch = branch_of(agent, clock->height);
    agent -= branch << 4 * clock->height;
    clock = clock->below[branch];
  }
  return 0;
}

// A node may be lower than its parent allows, if it has only the first of its agents.
Clock *raised(Pool *pool, Clock *clock, u64 agent, Time time) {
  u64 height = clock ? clock->height : 0;
  while (!has_room(height, agent)) height++;
  Clock result = {.height = height};
  if (clock && clock->height == height) result = *clock;
  else result.below[0] = clock;
  u64 branch = branch_of(agent, height), rest = agent - (branch << 4 * height);
  if (height) result.below[branch] = raised(pool, result.below[branch], rest, time);
  else result.times[branch] = MAX(result.times[branch], time);
  bool is_same = clock && clock->height == height && clock->times[branch] == result.times[branch];
  return is_same ? clock : stored(pool, &result);
}

Clock *joined(Pool *pool, Clock *a, Clock *b) {
  if (!a || !b || a == b) return a ? a : b;
  if (a->height < b->height) return joined(pool, b, a);
  Clock result = *a;
  bool is_a = true, is_b = a->height == b->height;
  if (!is_b) result.below[0] = joined(pool, a->below[0], b);
  else if (a->height)
    for (int i = 0; i < 16; i++) result.below[i] = joined(pool, a->below[i], b->below[i]);
  else
    for (int i = 0; i < 16; i++) result.times[i] = MAX(a->times[i], b->times[i]);
  for (int i = 0; i < 16; i++)
    is_a &= result.times[i] == a->times[i], is_b &= result.times[i] == b->times[i];
  return is_b ? b : is_a ? a : stored(pool, &result);
}

static struct Entry *entry_for(const Table *table, u64 address) {
  for (u64 at = address * 0x9E3779B97F4A7C15 >> 32;; at++) {
    struct Entry *entry = &table->entries[at & (table->room - 1)];
    if (!entry->address || entry->address == address) return entry;
  }
}

Clock *released_at(const Table *table, u64 address) {
  return table->count ? entry_for(table, address)->clock : nullptr;
}

void release_at(Core *core, Table *table, u64 address, Clock *clock) {
  if (clock == released_at(table, address)) return;
  if (2 * table->count >= table->room) {
    Table larger = {nullptr, table->count, MAX(16, 2 * table->room)};
    larger.entries = needed(core, calloc(larger.room, sizeof(struct Entry)));
    for (struct Entry *old = table->entries; old < table->entries + table->room; old++)
      if (old->address) *entry_for(&larger, old->address) = *old;
    free(table->entries);
    *table = larger;
  }
  struct Entry *entry = entry_for(table, address);
  table->count += !entry->address;
  *entry = (struct Entry){address, clock};
}

void clear_table(Table *table) {
  free(table->entries);
  *table = (Table){};
}

static u64 mark(Clock *clock) {
  if (!clock || clock->is_marked) return 0;
  u64 count = clock->is_marked = true;
  if (clock->height)
    for (int i = 0; i < 16; i++) count += mark(clock->below[i]);
  return count;
}

// Each of these gives a measure of its work.
static u64 mark_table(const Table *table) {
  u64 work = table->room / 16;
  for (u64 at = 0; at < table->room; at++) work += mark(table->entries[at].clock);
  return work;
}

static u64 mark_block(const Block *block) {
  u64 work = block->size + mark(block->known) + mark_table(&block->released);
  for (int number = 0; number < BARRIERS; number++)
    work += mark(block->gatherings[number].departed);
  for (u64 index = 0; block->has_knowledge && index < block->size; index++) {
    const Knowledge *own = &block->knowledge[index];
    work += mark(own->known);
    for (int scope = 0; scope < SCOPES; scope++)
      work += mark(own->observed[scope]) + mark(own->fenced[scope].known);
  }
  return work;
}

// Only while no thread of the core is running.
void collect_clocks(Core *core) {
  Pool *pool = &core->clocks;
  if (pool->made < MAX(FEWEST_TO_COLLECT, pool->kept)) return;
  pool->kept = mark_table(&core->released) + mark_block((Block *)core->block);
  for (const Block *block = core->first; block; block = block->next)
    pool->kept += mark_block(block);
  pool->made = 0, pool->unused = nullptr;
  for (struct Chunk *chunk = pool->chunks; chunk; chunk = chunk->next)
    for (Clock *clock = chunk->clocks; clock < chunk->clocks + CHUNK_CLOCKS; clock++) {
      if (!clock->is_marked) recycle(pool, clock);
      clock->is_marked = false;
    }
}

void free_clocks(Pool *pool) {
  for (struct Chunk *chunk; (chunk = pool->chunks);) pool->chunks = chunk->next, free(chunk);
  *pool = (Pool){};
}
