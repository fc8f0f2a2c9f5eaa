/* A spin lock, and the guards of C++'s static locals. */
#include "runtime.h"

/* Odd, so that it is neither zero nor LOCK_RETIRED. */
static unsigned this_warp(void) {
  unsigned long warp = thread_identity() >> 5;
  return (warp * 0x9e3779b97f4a7c15) >> 32 | 1;
}

/* Takes the lock and gives zero, or gives the warp that holds it. */
static unsigned holder_or_take(unsigned *lock) {
  unsigned holder = 0;
  __atomic_compare_exchange_n(lock, &holder, this_warp(), 0, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE);
  return holder;
}

int __ptxtool_try_lock(unsigned *lock) { return !holder_or_take(lock); }
void __ptxtool_unlock(unsigned *lock) { __atomic_store_n(lock, 0, __ATOMIC_RELEASE); }

static int take(unsigned *lock, int may_be_abandoned) {
  unsigned holder;
  while ((holder = holder_or_take(lock)) && holder != LOCK_RETIRED) {
    if (may_be_abandoned) leave_if_stopped();
    if (__nvvm_reflect("__CUDA_ARCH") < 700 && holder == this_warp())
      __ptxtool_fail("before sm_70, threads of one warp cannot wait for each other at a mutex or "
                     "at the initialiser of a static local");
  }
  return !holder;
}

int __ptxtool_lock(unsigned *lock) { return take(lock, 1); }
void __ptxtool_lock_patiently(unsigned *lock) { take(lock, 0); }

/* The compiler's own code reads `done` before it calls. */
typedef struct {
  unsigned char done;
  unsigned lock;
} Guard;

int __cxa_guard_acquire(Guard *guard) { return __ptxtool_lock(&guard->lock); }
void __cxa_guard_abort(Guard *guard) { __ptxtool_unlock(&guard->lock); }

void __cxa_guard_release(Guard *guard) {
  __atomic_store_n(&guard->done, 1, __ATOMIC_RELEASE);
  __atomic_store_n(&guard->lock, LOCK_RETIRED, __ATOMIC_RELEASE);
}
