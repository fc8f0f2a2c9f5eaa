// One thread, on a stack of its own: how it begins, and how it hands over to its core.
#include "emulator.h"
#include "threads/switch.h"

#define PATIENCE 4096

typedef u64 Function(Call *, void *result, u64, u64, u64, u64);

INLINE void hand_over(Thread *thread, u64 state) {
  thread->state = state;
  switch_context(&thread->context, thread->next);
}

void begin_thread(Context *, Context *own) {
  Thread *thread = (Thread *)((u8 *)own - __builtin_offsetof(Thread, context));
  const Grid *grid = grid_of(block_of(thread));
  thread->local_top = 0;
  thread->patience = PATIENCE;
  ((Function **)grid->entries)[grid->kernel](&thread->kernel_call, nullptr, 0, 0, 0, 0);
  hand_over(thread, STATE_DONE);
  __builtin_unreachable();
}

// For the host, while the other lanes wait.
EXPORT u64 stop(u64 state, u64 first, u64 second, u64 site, Call *call) {
  Thread *thread = call->thread;
  Core *core = block_of(thread)->core;
  core->thread = (u64)thread, thread->next = &core->context;
  return wait_as(thread, state, first, second, site, call);
}

// Let the others run. Turns vary in length, so that no thread always stops holding a lock.
EXPORT void give_way(Thread *thread) {
  Core *core = block_of(thread)->core;
  core->random = core->random * 6364136223846793005 + 1;
  thread->patience = (core->random >> 33) % PATIENCE + 8;
  if (thread->polled - core->grid->prompt < core->grid->prompt_size) {
    thread->polled = 0;
    stop(STATE_MAIL, 0, 0, 0, &thread->kernel_call);
  } else {
    hand_over(thread, STATE_PAUSED);
  }
}

// Stands in for every function without code. The host answers with code, or serves the call and
// leaves the result in place of the first argument.
EXPORT u64 missing(Call *call, void *result, u64 a0, u64 a1, u64 a2, u64 a3) {
  u64 words[] = {a0, a1, a2, a3};
  Function *code = (Function *)stop(STATE_CALL, (u64)words, 0, 0, call);
  return code ? code(call, result, a0, a1, a2, a3) : words[0];
}

EXPORT u64 nanoseconds() {
  enum { MONOTONIC = 1 };
  s64 time[2];
  clock_gettime(MONOTONIC, time);
  return time[0] * 1000000000 + time[1];
}

static u64 depth_of(const Call *call) {
  u64 depth = 0;
  for (; call->caller; call = call->caller) depth++;
  return depth;
}

// Orders stopped threads by where they are in the kernel, and then in each function that it called.
int compare_places(const Thread *one, const Thread *other) {
  const Call *a = (Call *)one->call, *b = (Call *)other->call;
  u64 site_a = one->site, site_b = other->site;
  s64 deeper = depth_of(a) - depth_of(b);
  int order = (deeper > 0) - (deeper < 0);
  for (; deeper > 0; deeper--, a = a->caller) site_a = a->site_and_callee >> CALLEE_BITS;
  for (; deeper < 0; deeper++, b = b->caller) site_b = b->site_and_callee >> CALLEE_BITS;
  for (;; a = a->caller, b = b->caller) {
    if (site_a != site_b) order = site_a < site_b ? -1 : 1;
    if (!a->caller) return order;
    site_a = a->site_and_callee >> CALLEE_BITS, site_b = b->site_and_callee >> CALLEE_BITS;
  }
}
