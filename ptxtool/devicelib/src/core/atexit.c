/* Handlers for the end of a program: lists that any thread may add to without a lock. */
#include "runtime.h"

void *malloc(size_t);
NORETURN void _Exit(int);

/* An indirect call in PTX must match the callee's prototype exactly, so each has its own field. */
typedef struct Handler {
  void (*plain)(void);
  void (*with_argument)(void *);
  void *argument;
  struct Handler *next;
} Handler;

static Handler *at_exit, *at_quick;

static int add(Handler **list, Handler contents) {
  if (!__ptxtool_stop) return 0; /* a module of kernels has no end to run it at */
  Handler *handler = malloc(sizeof *handler);
  if (!handler) return -1;
  *handler = contents;
  while (!__atomic_compare_exchange_n(list, &handler->next, handler, 1, __ATOMIC_RELEASE,
                                      __ATOMIC_RELAXED)) {
  }
  return 0;
}

/* One at a time, since a handler may add another. Nodes are never freed, so none comes back. */
static void run(Handler **list) {
  for (Handler *first; (first = __atomic_load_n(list, __ATOMIC_ACQUIRE));) {
    if (!__atomic_compare_exchange_n(list, &first, first->next, 1, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED))
      continue;
    if (first->plain) first->plain();
    else first->with_argument(first->argument);
  }
}

void *__dso_handle;

int __cxa_atexit(void (*function)(void *), void *argument, void *library) {
  return add(&at_exit, (Handler){.with_argument = function, .argument = argument});
}
int atexit(void (*function)(void)) { return add(&at_exit, (Handler){.plain = function}); }
int at_quick_exit(void (*function)(void)) { return add(&at_quick, (Handler){.plain = function}); }

void __ptxtool_run_atexit(void) { run(&at_exit); }

NORETURN void quick_exit(int status) {
  run(&at_quick);
  _Exit(status);
}
