// The emulator's records. The words that Python sees too come first, from abi.py.
#pragma once
#include "abi.h"
#include "races/records.h"
#include "system.h"

typedef struct {
  SLOT_HEAD;
} Slot;
typedef struct {
  SPAN_HEAD;
} Span;
typedef struct {
  u64 stack, counter, frame;
} Context;
typedef struct Thread Thread;
typedef struct Block Block;
typedef struct Core Core;

typedef struct Call {
  struct Call *caller;
  u64 site_and_callee;
  Thread *thread;
} Call;

typedef struct {
  GRID_HEAD;
} Grid;

struct Thread {
  THREAD_HEAD;
  Context context;
  Context *next;  // which runs when it stops: another lane's, or its core's
  Stamp stamp;    // for its accesses, without a tag
  u64 stack_top, stack_floor;
  u64 polled;  // the address of its last atomic or volatile read
  s64 patience;
  Call kernel_call;
};

// Each mask has a bit for a lane. A live lane that is not running is in one of the others.
typedef struct {
  u32 live, ready, paused, meeting, converging, at_barrier, arrived;
  u32 waited;  // rounds for which lanes have been waiting to converge
  bool has_parted;
  u32 party[WARP_SIZE];  // if so: lanes that gave up waiting for the rest, or 0
  Thread *lanes;
  Time settled, last_partial;  // of its last whole and partial synchronisation
  Time exchanged[WARP_SIZE];   // when each lane was last in a shuffle or vote
  Time (*met)[WARP_SIZE];      // for each lane, how far it is in step with each other one
} Warp;

// The warps that have reached one barrier. Expecting none stands for the whole block.
typedef struct {
  u32 count, expected, waiting;
  Clock *departed;  // what those that did not wait have left
} Gathering;

#define BARRIERS 16

struct Block {
  BLOCK_HEAD;
  Core *core;
  const Slot *slots;
  const Span *shared_spans;
  Stamp settled;  // all its accesses with lower stamps came before a barrier
  Stamp since;    // and those below this one were in earlier launches
  Stamp fresh;    // as of when it last learnt of another block
  Shadow shadow;  // of its shared memory
  Time now;
  Block *next;
  u64 size, warp_count, mapped, largest_frame, launch;
  u32 live, cursor;  // a mask of warps, and the one whose turn it is
  u32 pauses, idle_sweeps;
  bool has_advanced, was_served;
  Gathering gatherings[BARRIERS];
  Clock *known;  // by all its threads
  u32 informed;  // a mask of the warps in which a thread knows more
  bool has_knowledge, has_copies;
  bool has_polled[SCOPES];  // shared and global memory, by atomic or volatile reads
  Knowledge *knowledge;     // of each thread
  Copies *copies;
  Table released;  // for readers in the block
  Warp warps[WARP_SIZE];
};

struct Core {
  CORE_HEAD;
  Grid *grid;
  Context context;
  Block *first, *last;  // those that wait for their turn
  Block *spare;
  u64 resident, launch, random;
  Pool clocks;
  Table released;  // for readers in any block
  u64 escape[64];
};

INLINE Block *block_of(const Thread *thread) { return (Block *)thread->block; }
INLINE Grid *grid_of(const Block *block) { return (Grid *)block->grid; }
INLINE Warp *warp_of(const Thread *thread) {
  return &block_of(thread)->warps[thread->index / WARP_SIZE];
}
INLINE u64 size_of(u64 access) { return access & SIZE_MASK; }
INLINE u64 site_of(u64 access) { return access >> 32; }
INLINE u64 tag_of(u64 access) { return access >> TAG_SHIFT & TAG_MASK; }
