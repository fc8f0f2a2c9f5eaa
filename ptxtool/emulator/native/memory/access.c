// The checks on each access, call and stack frame.
// locate_ checks bounds. read_ and write_ also look for races, here only in the commonest cases.
#include "races/quick.h"

INLINE void require(bool holds, u64 address, u64 access, Call *call) {
  if (RARELY(!holds)) fail(STATE_WILD_ACCESS, address, access, site_of(access), call);
}

INLINE bool is_plausible(u64 address, u64 bound, u64 access) {
  return !(address & (-bound | (size_of(access) - 1)));
}

INLINE u64 end_of(u64 address, u64 access) {
  return address + (access & MAY_OVERHANG ? 1 : size_of(access));
}

INLINE void *in_slot(Thread *thread, u64 address, u64 access, Call *call) {
  require(is_plausible(address, GLOBAL_END, access), address, access, call);
  const Slot *slot = block_of(thread)->slots + (address >> SLOT_BITS);
  u64 end = access & WRITE ? slot->write_end : slot->read_end;
  require(end_of(address, access) <= end, address, access, call);
  return (void *)(address + slot->delta);
}

// The offset is within the window; the address is as the instruction gave it.
INLINE u64 in_span(const Span *spans, u64 offset, u64 address, u64 access, Call *call) {
  require(is_plausible(offset, 1ul << WINDOW_BITS, access), address, access, call);
  const Span *span = spans + (offset >> VARIABLE_BITS);
  require(end_of(offset, access) <= span->end, address, access, call);
  return offset + span->delta;
}

INLINE void *in_whole(u64 start, u64 size, u64 offset, u64 address, u64 access, Call *call) {
  require(is_plausible(offset, 1ul << WINDOW_BITS, access), address, access, call);
  require(end_of(offset, access) <= size, address, access, call);
  return (void *)(start + offset);
}

HOT void *locate_global(Thread *thread, u64 address, u64 access, Call *call) {
  return in_slot(thread, address, access, call);
}

HOT void *locate_shared(Thread *thread, u64 address, u64 access, Call *call) {
  Block *block = block_of(thread);
  return (u8 *)block->shared + in_span(block->shared_spans, address, address, access, call);
}

HOT void *locate_local(Thread *thread, u64 address, u64 access, Call *call) {
  return in_whole(thread->local, thread->local_top, address, address, access, call);
}

HOT void *locate_const(Thread *thread, u64 address, u64 access, Call *call) {
  require(!(access & WRITE), address, access, call);
  const Span *spans = (Span *)grid_of(block_of(thread))->constant_spans;
  return (void *)in_span(spans, address, address, access, call);
}

HOT void *locate_param(Thread *thread, u64 address, u64 access, Call *call) {
  require(!(access & WRITE), address, access, call);
  const Grid *grid = grid_of(block_of(thread));
  return in_whole(grid->parameters, grid->parameter_size, address, address, access, call);
}

void *locate_window(Thread *, u64 address, u64 access, Call *);
void *reach_generic(Thread *, u64 address, u64 access, Call *, u64 low, u64 high);

INLINE bool is_local(u64 address, u64 access) {
  return address >= LOCAL && (access >> REACH_SHIFT & 7) != REACH_ATOMIC;
}

INLINE void *in_stack(Thread *thread, u64 address, u64 access, Call *call) {
  return in_whole(thread->local, thread->local_top, address - LOCAL, address, access, call);
}

HOT void *locate_generic(Thread *thread, u64 address, u64 access, Call *call) {
  if (address < GLOBAL_END) return in_slot(thread, address, access, call);
  if (is_local(address, access)) return in_stack(thread, address, access, call);
  return locate_window(thread, address, access, call);
}

HOT void *read_shared(Thread *thread, u64 address, u64 access, Call *call) {
  Block *block = block_of(thread);
  u64 offset = in_span(block->shared_spans, address, address, access, call);
  Stamp *cell = block->shadow.words + offset / 4, own = thread->stamp | tag_of(access);
  if (size_of(access) != 4 || !reads_shared(cell, own, block->settled))
    watch_shared(thread, address, access, call, 0, 0);
  return (u8 *)block->shared + offset;
}

// The last two arguments are the bytes that it is about to store.
HOT void *write_shared(Thread *thread, u64 address, u64 access, Call *call, u64 low, u64 high) {
  void *host = locate_shared(thread, address, access, call);
  watch_shared(thread, address, access, call, low, high);
  return host;
}

HOT void *read_global(Thread *thread, u64 address, u64 access, Call *call) {
  void *host = in_slot(thread, address, access, call);
  const Block *block = block_of(thread);
  const Shadow *shadow = (Shadow *)block->slots[address >> SLOT_BITS].shadow;
  if (size_of(access) != 4 || !shadow || shadow->read != block->since ||
      shadow->written == block->since ||
      !reads_input(shadow->words + (address - shadow->start) / 4, shadow->stride,
                   thread->stamp | tag_of(access), block))
    watch_global(thread, address, access, call, 0, 0);
  return host;
}

HOT void *write_global(Thread *thread, u64 address, u64 access, Call *call, u64 low, u64 high) {
  void *host = in_slot(thread, address, access, call);
  watch_global(thread, address, access, call, low, high);
  return host;
}

HOT void *write_generic(Thread *thread, u64 address, u64 access, Call *call, u64 low, u64 high) {
  if (address >= LOCAL) return in_stack(thread, address, access, call);
  return reach_generic(thread, address, access, call, low, high);
}

HOT void *read_generic(Thread *thread, u64 address, u64 access, Call *call) {
  if (address >= LOCAL) return in_stack(thread, address, access, call);
  return reach_generic(thread, address, access, call, 0, 0);
}

// Local memory is a stack that grows upwards.
HOT void set_local_top(Thread *thread, u64 top, u64 site, Call *call) {
  if (RARELY(top > grid_of(block_of(thread))->stack_size)) fail(STATE_OVERFLOW, 0, 0, site, call);
  thread->local_top = top;
}

HOT void push_local(Thread *thread, u64 start, u64 size, u64 site, Call *call) {
  set_local_top(thread, __builtin_elementwise_add_sat(start, size), site, call);
  memset((u8 *)thread->local + start, UNDEFINED_BYTE, size);
}

// The host stack, which holds registers and call records, has room for a frame below its floor.
HOT void check_depth(Thread *thread, void *frame, u64 site, Call *call) {
  if (RARELY((u64)frame < thread->stack_floor)) fail(STATE_OVERFLOW, 0, 0, site, call);
}

// The number of the function behind a pointer, if it has one of the shapes that the call fits.
HOT u64 callee(Thread *thread, u64 address, const char *fits, u64 site, Call *call) {
  const Grid *grid = grid_of(block_of(thread));
  u64 number = __builtin_rotateright64(address - grid->code, 4);
  if (RARELY(number >= grid->function_count || !fits[((const u64 *)grid->shapes)[number]]))
    fail(STATE_WILD_CALL, address, 0, site, call);
  return number;
}

// A thread that keeps reading atomically may be waiting for another, above all if in vain.
HOT void poll_at(Thread *thread, u64 address, u64 is_in_vain) {
  thread->patience -= is_in_vain && address == thread->polled ? 256 : 1;
  thread->polled = address;
  if (RARELY(thread->patience < 0)) give_way(thread);
}

#ifndef INLINED
EXPORT void *locate_window(Thread *thread, u64 address, u64 access, Call *call) {
  const Block *block = block_of(thread);
  const Grid *grid = grid_of(block);
  if (is_in_window(address, SHARED))
    return (u8 *)block->shared +
           in_span(block->shared_spans, address - SHARED, address, access, call);
  require(!(access & WRITE), address, access, call);
  if (is_in_window(address, CONST))
    return (void *)in_span((Span *)grid->constant_spans, address - CONST, address, access, call);
  return in_whole(grid->parameters, grid->parameter_size, address - PARAM, address, access, call);
}

EXPORT void *reach_generic(Thread *thread, u64 address, u64 access, Call *call, u64 low, u64 high) {
  if (address < GLOBAL_END)
    return access & WRITE ? write_global(thread, address, access, call, low, high)
                          : read_global(thread, address, access, call);
  void *host = locate_window(thread, address, access, call);
  if (is_in_window(address, SHARED))
    watch_shared(thread, address - SHARED, access, call, low, high);
  return host;
}
#endif
