// Compares each access with the earlier ones to the same memory, and then stamps that memory.
#include "races/quick.h"

#define SMALL_SHADOW (256 << 10)
#define LOCKS 256

typedef struct {
  Thread *thread;
  Stamp own;
  Stamp settled;  // lower stamps are in order with everything
  bool is_shared, writes, observes, is_copy;
  Stamp rival;  // the earlier access, if there is a race
  bool rival_wrote;
} Visit;

// One byte's or word's stamps.
typedef struct { Stamp *at; u64 stride; } Cell;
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
    if (time < warp->settled || (time < warp->last_partial && time < met[thread_of(earlier) % WARP_SIZE]))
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
  int far = distance(visit, last), farther = far == OTHER_BLOCK ? far : distance(visit, IN(cell, plane + 1));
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
    bool is_awaited = time_of(written) == LAST_TIME, was_agreed = strength_of(written) == STRENGTH_AGREED;
    int far = is_awaited ? OTHER_WARP : distance(visit, written);
    agrees = visit->writes && is_weak && !changes && (is_awaited ? visit->is_copy : far || was_agreed);
    if (far && !agrees && (visit->writes || !was_agreed || far == OTHER_WARP)) accuse(visit, written, true);
  }
  if (has_updates && (IN(cell, UPDATED) & ~MARK) >= visit->settled) check_updates(visit, cell);
  else if (has_updates && time_of(written) != LAST_TIME) IN(cell, WRITTEN) = written;

  bool writes_back = is_weak && !changes && !agrees && !visit->is_copy && (IN(cell, READ) & ~MARK) >= visit->settled;
  if (!visit->writes || writes_back) {
    if (keep_pair(visit, cell, READ) == OTHER_BLOCK) IN(cell, READ) |= MARK;
    return;
  }
  if (!agrees) check_pair(visit, cell, READ);
  if (!is_weak) keep_pair(visit, cell, UPDATED), IN(cell, WRITTEN) = MARK | written;
  else if (visit->is_copy) IN(cell, WRITTEN) = MARK | LAST_TIME << TIME_SHIFT | visit->own;
  else IN(cell, WRITTEN) = visit->own | (u64)agrees * STRENGTH_AGREED << NUMBER_BITS;
}

static Stamp *new_planes(Thread *thread, u64 stride) {
  Block *block = block_of(thread);
  const Grid *grid = grid_of(block);
  u64 size = PLANES * stride * sizeof(Stamp);
  if (size < SMALL_SHADOW) return needed(block->core, calloc(1, size));
  // Huge pages are far quicker to get, but wasteful where few threads touch a very large object.
  bool is_dense = stride / 64 < grid->block_limit * block->size + (1 << 18);
  return reserve(block->core, size, is_dense ? HUGE_PAGES : SMALL_PAGES);
}

static void free_planes(Stamp *planes, u64 stride) {
  u64 size = PLANES * stride * sizeof(Stamp);
  if (size < SMALL_SHADOW) free(planes);
  else if (planes) munmap(planes, size);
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
INLINE void visit_all(Visit *visit, Shadow *shadow, u64 offset, u64 size, const u8 *memory, const u64 *data) {
  for (u64 at = 0; at < size; at += 4) {
    u32 changed = 0;
    if (visit->writes) {
      u32 old = size == 1 ? *memory : size == 2 ? *(u16 *)memory : *(u32 *)(memory + at);
      changed = old ^ data[at / 8 % 2] >> at % 8 * 8;
    }
    Cell word = {shadow->words + (offset + at) / 4, shadow->stride};
    if (size < 4 || IN(word, WRITTEN) == SPLIT) visit_bytes(visit, shadow, offset + at, MIN(size, 4), changed);
    else visit_cell(visit, word, changed);
  }
}

INLINE void conclude(const Visit *visit, u64 address, u64 access, Call *call) {
  if (RARELY(visit->rival))
    fail(STATE_RACE | visit->writes * WRITES | visit->rival_wrote * WROTE, address, visit->rival,
         site_of(access), call);
}

INLINE void visit_shared(Thread *thread, u64 address, u64 access, Call *call, const u64 *data, bool writes, bool is_copy) {
  Block *block = block_of(thread);
  u64 offset = shared_offset(block, address);
  Visit visit = {thread, thread->stamp | tag_of(access), block->settled, true, writes, access & OBSERVES, is_copy};
  visit_all(&visit, &block->shadow, offset, size_of(access), (u8 *)block->shared + offset, data);
  conclude(&visit, SHARED + address, access, call);
}

__attribute__((noinline)) static void look_at_shared(Thread *thread, u64 address, u64 access, Call *call, u64 low, u64 high) {
  if (access & WRITE) visit_shared(thread, address, access, call, (u64[]){low, high}, true, false);
  else visit_shared(thread, address, access, call, nullptr, false, false);
}

INLINE bool is_plain(u64 access) { return size_of(access) >= 4 && strength_of(tag_of(access)) == STRENGTH_WEAK; }

EXPORT void watch_shared(Thread *thread, u64 address, u64 access, Call *call, u64 low, u64 high) {
  const Block *block = block_of(thread);
  Stamp *cell = block->shadow.words + shared_offset(block, address) / 4, *end = cell + size_of(access) / 4;
  Stamp own = thread->stamp | tag_of(access), settled = block->settled;
  const u32 *memory = (u32 *)block->shared + (cell - block->shadow.words);
  if (is_plain(access) && access & WRITE) {
    bool changes = *memory != (u32)low;
    while (cell < end && writes_shared(cell, own, settled, changes)) cell++;
  }
  else if (is_plain(access)) while (cell < end && reads_shared(cell, own, settled)) cell++;
  if (cell < end || !is_plain(access)) look_at_shared(thread, address, access, call, low, high);
}

void watch_copy(Thread *thread, u64 address, u64 access, Call *call, u64 low, u64 high) {
  visit_shared(thread, address, access, call, (u64[]){low, high}, true, true);
}

// While several cores run blocks, one at a time looks at each stretch of memory.
static struct { alignas(64) u32 is_held; } locks[LOCKS];

INLINE void lock(u32 *is_held) {
  for (u64 tries = 0; __atomic_exchange_n(is_held, 1, __ATOMIC_ACQUIRE);)
    if (++tries % 64 == 0) sched_yield();
}

INLINE void unlock(u32 *is_held) { __atomic_store_n(is_held, 0, __ATOMIC_RELEASE); }

INLINE bool install(void *place, void *memory) {
  void *nothing = nullptr;
  return __atomic_compare_exchange_n((void **)place, &nothing, memory, false, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE);
}

// The first slot of an object has the shadow, and its others get it from there.
static Shadow *shadow_for(Thread *thread, Slot *slot, u64 size) {
  Slot *slots = (Slot *)block_of(thread)->slots, *first = slot;
  while (first[-1].read_end == slot->read_end) first--;
  if (!first->shadow) {
    Shadow *made = needed(block_of(thread)->core, calloc(1, sizeof(Shadow)));
    made->start = (u64)(first - slots) << SLOT_BITS;
    made->stride = (slot->read_end - made->start + 3) / 4;
    made->stride += made->stride >= 512 ? 168 : 0;  // keeps the planes apart in the cache
    made->words = new_planes(thread, made->stride);
    if (!install(&first->shadow, made)) free_planes(made->words, made->stride), free(made);
  }
  Shadow *shadow = (Shadow *)first->shadow;
  if (size < 4 && !shadow->bytes) {
    Stamp *bytes = new_planes(thread, 4 * shadow->stride);
    if (!install(&shadow->bytes, bytes)) free_planes(bytes, 4 * shadow->stride);
  }
  install(&slot->shadow, shadow);
  return shadow;
}

EXPORT void forget_accesses(Shadow *shadow) {
  free_planes(shadow->words, shadow->stride);
  free_planes(shadow->bytes, 4 * shadow->stride);
  free(shadow);
}

__attribute__((noinline)) static void look_at_global(Thread *thread, Shadow *shadow, u64 address, u64 access,
                                                     const u8 *memory, const u64 *data, Visit *result) {
  Visit visit = {thread, thread->stamp | tag_of(access), block_of(thread)->since, .observes = access & OBSERVES};
  if (access & WRITE) visit.writes = true, visit_all(&visit, shadow, address - shadow->start, size_of(access), memory, data);
  else visit_all(&visit, shadow, address - shadow->start, size_of(access), memory, nullptr);
  *result = visit;
}

EXPORT void watch_global(Thread *thread, u64 address, u64 access, Call *call, u64 low, u64 high) {
  const Block *block = block_of(thread);
  Slot *slot = (Slot *)block->slots + (address >> SLOT_BITS);
  Shadow *shadow = (Shadow *)slot->shadow;
  u64 size = size_of(access), data[] = {low, high};
  if (RARELY(!shadow || (size < 4 && !shadow->bytes))) shadow = shadow_for(thread, slot, size);
  Stamp own = thread->stamp | tag_of(access), since = block->since;
  Stamp *use = access & WRITE ? &shadow->written : &shadow->read;
  if (RARELY(*use != since)) __atomic_store_n(use, since, __ATOMIC_SEQ_CST);
  Stamp *cell = shadow->words + (address - shadow->start) / 4, *end = cell + size / 4;
  if (size >= 4 && shadow->written != since) {
    while (cell < end && reads_input(cell, shadow->stride, own, block)) cell++;
    if (cell == end) return;
  }

  u32 *is_held = grid_of(block)->is_parallel ? &locks[(address >> 10 ^ address >> SLOT_BITS) % LOCKS].is_held : nullptr;
  if (is_held) lock(is_held);
  u8 *memory = (u8 *)address + slot->delta;
  Visit visit;
  visit.rival = 0;
  if (is_plain(access)) {
    bool writes = access & WRITE, changes = writes && *(u32 *)memory != (u32)low;
    while (cell < end && touches_own(cell, shadow, own, since, writes, changes)) cell++;
  }
  if (cell < end || !is_plain(access)) look_at_global(thread, shadow, address, access, memory, data, &visit);
  // Another core has to see the value with the stamp, or it could not tell that it agrees.
  if (is_held && access & WRITE && !visit.rival) size == 4 ? memcpy(memory, data, 4) : memcpy(memory, data, size);
  if (is_held) unlock(is_held);
  conclude(&visit, address, access, call);
}
