/* Thread-local storage. A thread's copy of a variable is made on the heap, at its first use. */
#include <pthread.h>

#include "musl.h"

/* What legalize/memory/thread_local.py turns a variable into. Its first value follows at `offset`. */
typedef struct {
  size_t size, alignment, offset, number;
} Variable;

typedef struct Ending {
  void (*destroy)(void *);
  void *object;
  struct Ending *next;
} Ending;

typedef struct {
  Ending *endings;
  size_t count;
  void *copies[];
} Storage;

enum { MOST_THREADS_IN_A_BLOCK = 1024, MOST_KEYS = 128 };

/* The first thread of each of a program's kernels is the same one: the main thread. */
static Storage *of_main_thread;
typedef Storage *__attribute__((address_space(3))) InSharedMemory;
__attribute__((loader_uninitialized)) static InSharedMemory of_others[MOST_THREADS_IN_A_BLOCK];

static int is_main_thread(void) { return !(thread_identity() << 20); }
static Storage **own_storage(void) {
  return is_main_thread() ? &of_main_thread : (Storage **)&of_others[thread_in_block()];
}

static void *needed(void *memory) {
  if (!memory) __ptxtool_fail("the heap has no room for a thread's thread_local variables");
  return memory;
}

static Storage *with_room(size_t count) {
  Storage **own = own_storage(), *old = *own;
  if (old && old->count >= count) return old;
  *own = needed(calloc(1, sizeof(Storage) + 2 * count * sizeof(void *)));
  if (old) memcpy(*own, old, sizeof(Storage) + old->count * sizeof(void *));
  (*own)->count = 2 * count;
  return free(old), *own;
}

__attribute__((noinline)) void *__ptxtool_thread_local(Variable *variable) {
  static size_t numbered;
  size_t number = __atomic_load_n(&variable->number, __ATOMIC_RELAXED);
  if (!number) {
    size_t next = __atomic_add_fetch(&numbered, 1, __ATOMIC_RELAXED);
    if (__atomic_compare_exchange_n(&variable->number, &number, next, 0, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED))
      number = next;
  }
  void **copy = &with_room(number)->copies[number - 1];
  if (!*copy) {
    /* Only malloc, which may be the program's own. */
    char *block = needed(malloc(variable->size + variable->alignment));
    memcpy(__builtin_align_up(block, variable->alignment), (char *)variable + variable->offset,
           variable->size);
    *copy = block;
  }
  return __builtin_align_up(*copy, variable->alignment);
}

int __cxa_thread_atexit(void (*destroy)(void *), void *object, void *library) {
  Storage *own = with_room(0);
  Ending *ending = needed(malloc(sizeof *ending));
  *ending = (Ending){destroy, object, own->endings};
  own->endings = ending;
  return 0;
}

/* Shared memory starts out with anything in it. */
void __ptxtool_begin_thread(void) { of_others[thread_in_block()] = 0; }

/* The main thread outlives main(), and its variables outlive their destructors. */
void __ptxtool_end_thread(int is_exiting) {
  if (is_main_thread() && !is_exiting) return;
  Storage **own = own_storage();
  for (Ending *ending; *own && (ending = (*own)->endings); free(ending)) {
    (*own)->endings = ending->next;
    ending->destroy(ending->object);
  }
  if (!*own || is_exiting) return;
  for (size_t index = 0; index < (*own)->count; index++) free((*own)->copies[index]);
  free(*own);
}

/* POSIX's keys are one such variable. A key is never used again. */
static struct {
  Variable header;
  void *values[MOST_KEYS];
} keyed = {{sizeof keyed.values, sizeof(void *), sizeof(Variable)}};
static void (*destructors[MOST_KEYS])(void *);

static void **value_of(pthread_key_t key) {
  return (void **)__ptxtool_thread_local(&keyed.header) + key;
}

int pthread_key_create(pthread_key_t *key, void (*destroy)(void *)) {
  static unsigned made;
  if ((*key = __atomic_fetch_add(&made, 1, __ATOMIC_RELAXED)) >= MOST_KEYS) return EAGAIN;
  __atomic_store_n(&destructors[*key], destroy, __ATOMIC_RELAXED);
  return 0;
}

int pthread_key_delete(pthread_key_t key) {
  return __atomic_store_n(&destructors[key], 0, __ATOMIC_RELAXED), 0;
}
void *pthread_getspecific(pthread_key_t key) { return *value_of(key); }

static void destroy_value(void *number) {
  void **place = value_of((size_t)number), *value = *place;
  void (*destroy)(void *) = __atomic_load_n(&destructors[(size_t)number], __ATOMIC_RELAXED);
  *place = 0;
  if (value && destroy) destroy(value);
}

int pthread_setspecific(pthread_key_t key, const void *value) {
  if (key >= MOST_KEYS) return EINVAL;
  if (value && !*value_of(key) && !is_main_thread())
    __cxa_thread_atexit(destroy_value, (void *)(size_t)key, 0);
  *value_of(key) = (void *)value;
  return 0;
}
