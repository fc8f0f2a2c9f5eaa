/* Mutexes and their kin, between the threads of a launch. Waiting is spinning. */
#include <pthread.h>

#include "musl.h"

/* Zeroes are an unlocked, ordinary mutex, as PTHREAD_MUTEX_INITIALIZER needs. */
typedef struct {
  unsigned lock, type;
  unsigned long owner, depth;
} Mutex;
_Static_assert(sizeof(Mutex) <= sizeof(pthread_mutex_t), "");

pthread_t pthread_self(void) { return (pthread_t)thread_identity(); }
int(pthread_equal)(pthread_t a, pthread_t b) { return a == b; }
int sched_yield(void) { return 0; }

int pthread_mutexattr_init(pthread_mutexattr_t *attributes) { return attributes->__attr = 0; }
int pthread_mutexattr_destroy(pthread_mutexattr_t *attributes) { return 0; }
int pthread_mutexattr_settype(pthread_mutexattr_t *attributes, int type) {
  if (type < PTHREAD_MUTEX_NORMAL || type > PTHREAD_MUTEX_ERRORCHECK) return EINVAL;
  attributes->__attr = type;
  return 0;
}

int pthread_mutex_init(pthread_mutex_t *restrict mutex,
                       const pthread_mutexattr_t *restrict attributes) {
  *(Mutex *)mutex = (Mutex){.type = attributes ? attributes->__attr : PTHREAD_MUTEX_NORMAL};
  return 0;
}
int pthread_mutex_destroy(pthread_mutex_t *mutex) { return 0; }

static int is_mine(Mutex *mutex) {
  return __atomic_load_n(&mutex->owner, __ATOMIC_RELAXED) == thread_identity();
}

static int take(Mutex *mutex, int may_wait) {
  if (is_mine(mutex)) {
    if (mutex->type != PTHREAD_MUTEX_RECURSIVE) return may_wait ? EDEADLK : EBUSY;
  } else if (may_wait) {
    __ptxtool_lock(&mutex->lock);
  } else if (!__ptxtool_try_lock(&mutex->lock)) {
    return EBUSY;
  }
  __atomic_store_n(&mutex->owner, thread_identity(), __ATOMIC_RELAXED);
  mutex->depth++;
  return 0;
}

int pthread_mutex_lock(pthread_mutex_t *mutex) { return take((Mutex *)mutex, 1); }
int pthread_mutex_trylock(pthread_mutex_t *mutex) { return take((Mutex *)mutex, 0); }

int pthread_mutex_unlock(pthread_mutex_t *opaque) {
  Mutex *mutex = (Mutex *)opaque;
  if (!is_mine(mutex)) return EPERM;
  if (--mutex->depth) return 0;
  __atomic_store_n(&mutex->owner, 0, __ATOMIC_RELAXED);
  __ptxtool_unlock(&mutex->lock);
  return 0;
}

int pthread_once(pthread_once_t *once, void (*function)(void)) {
  if (__ptxtool_lock((unsigned *)once)) {
    function();
    __atomic_store_n(once, LOCK_RETIRED, __ATOMIC_RELEASE);
  }
  return 0;
}

/* A condition variable counts its signals, and a waiter watches the count. */
static unsigned signals(pthread_cond_t *condition) {
  return __atomic_load_n((unsigned *)condition, __ATOMIC_RELAXED);
}

static int has_passed(const struct timespec *limit) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec == limit->tv_sec ? now.tv_nsec >= limit->tv_nsec : now.tv_sec > limit->tv_sec;
}

static int await(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *limit) {
  if (!limit && __nvvm_reflect("__CUDA_ARCH") < 700)
    __ptxtool_fail("before sm_70, a thread cannot wait for a condition variable");
  unsigned seen = signals(condition);
  int error = pthread_mutex_unlock(mutex);
  if (error) return error;
  while (!error && signals(condition) == seen) {
    leave_if_stopped();
    if (limit && has_passed(limit)) error = ETIMEDOUT;
  }
  pthread_mutex_lock(mutex);
  return error;
}

int pthread_cond_wait(pthread_cond_t *restrict condition, pthread_mutex_t *restrict mutex) {
  return await(condition, mutex, 0);
}
int pthread_cond_timedwait(pthread_cond_t *restrict condition, pthread_mutex_t *restrict mutex,
                           const struct timespec *restrict limit) {
  return await(condition, mutex, limit);
}

int pthread_cond_broadcast(pthread_cond_t *condition) {
  __atomic_fetch_add((unsigned *)condition, 1, __ATOMIC_RELAXED);
  return 0;
}
int pthread_cond_signal(pthread_cond_t *condition) { return pthread_cond_broadcast(condition); }

int pthread_cond_init(pthread_cond_t *restrict condition,
                      const pthread_condattr_t *restrict attributes) {
  return *(unsigned *)condition = 0;
}
int pthread_cond_destroy(pthread_cond_t *condition) { return 0; }
