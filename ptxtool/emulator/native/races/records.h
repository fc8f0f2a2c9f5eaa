// What the race checker remembers.
#pragma once
#include "abi.h"
#include "system.h"

// A block's time moves on whenever some of its threads synchronise.
typedef u64 Time;
// An access, as abi.py describes it. The type tells the optimiser that stamps overlap no record.
typedef unsigned long long Stamp;

#define TAG_MASK ((1ul << TAG_BITS) - 1)
#define THREAD_MASK (1023ul << TAG_BITS)
#define WARP_MASK (992ul << TAG_BITS)
// On a write it means that the quick checks will not do. On a read, that more add nothing.
// On an update, that an atomic or volatile read has seen it.
#define MARK (1ull << 63)

INLINE Time time_of(Stamp stamp) { return stamp >> TIME_SHIFT & LAST_TIME; }
INLINE u64 thread_of(Stamp stamp) { return (stamp & THREAD_MASK) >> TAG_BITS; }
INLINE u64 strength_of(Stamp stamp) { return (stamp & TAG_MASK) >> NUMBER_BITS; }

// Each word of memory has a stamp in each plane: its last weak write, two reads, and two atomic or
// volatile writes. A word whose bytes are used apart has those for each byte instead. Most memory
// uses few of the planes, and the others cost nothing.
enum { WRITTEN, READ, OTHER_READ, UPDATED, OTHER_UPDATE, PLANES };
#define SPLIT (~0ull)  // as a word's write

typedef struct {
  u64 start, stride;  // its first address, and the words in a plane
  Stamp *words, *bytes;
  Stamp read, written;  // the start of the last launch that did each, to a global object
} Shadow;

// The odd size keeps the planes apart in the cache.
#define SHARED_STRIDE (MAX_SHARED / 4 + 168)

// For each block, warp and thread, the time before which its accesses are known to have happened.
typedef struct Clock {
  union {
    struct Clock *below[16];
    Time times[16];
  };
  u8 height;
  bool is_marked;
} Clock;

typedef struct {
  struct Chunk *chunks;
  Clock *unused;
  u64 made, kept;  // since the last collection, and by it
} Pool;

// The clock that has been released at each address.
typedef struct {
  struct Entry {
    u64 address;
    Clock *clock;
  } *entries;
  u64 count, room;
} Table;

// All that came before some point in a thread. Few are ever released, so few are made into clocks.
typedef struct {
  Clock *known;
  Time block, warp, warps_reads, own;
} View;

enum { NEAR, FAR, SCOPES };  // within the block, and beyond it

typedef struct {
  Clock *known;
  Clock *observed[SCOPES];  // which a fence would make known
  View fenced[SCOPES];
} Knowledge;

// A thread's asynchronous copies that nobody has waited for, oldest first.
typedef struct {
  struct Copy {
    u32 offset, size;  // in the block's shared memory; with no size, an mbarrier that tracks them
    u64 group;         // or that barrier's phase
    Stamp stamp;
  } *items;
  u64 count, room, groups;
} Copies;
