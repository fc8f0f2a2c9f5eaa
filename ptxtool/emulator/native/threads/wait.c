// How a thread waits for others. Hot code inlines this, so that each place has a jump of its own
// for the processor to predict.
#include "emulator.h"
#include "threads/switch.h"

HOT u64 wait_as(Thread *thread, u64 state, u64 first, u64 second, u64 site, Call *call) {
  thread->state = state, thread->first = first, thread->second = second;
  thread->site = site, thread->call = (u64)call;
  switch_context(&thread->context, thread->next);
  return thread->result;
}
