/* A program's three kernels, in the protocol of LLVM's GPU libc: the loader runs _begin on one
 * thread, _start on the grid, and _end on one thread. */
#define DEFINES_PROGRAM
#include "runtime.h"

#define KERNEL __attribute__((nvptx_kernel, visibility("protected")))
/* Inlined into this file, which has no line information, the user's code would lose its own. */
#define CALL [[clang::noinline]]

int main(int argc, char **argv, char **envp);

/* The linker sorts both tables by priority. */
typedef void Function(void);
extern Function **__init_array_start, **__init_array_end, **__fini_array_start, **__fini_array_end;

OPTIONAL extern char **environ;
OPTIONAL void __ptxtool_run_atexit(void);
OPTIONAL void __ptxtool_begin_thread(void);
OPTIONAL void __ptxtool_end_thread(int is_exiting);
OPTIONAL int __ptxtool_flush_all(void);
OPTIONAL void __ptxtool_release_files(void);

/* The loader reads this after each launch. Once STATE is set, it launches only _end. */
enum { STATE, STATUS };
enum { ENDED = 1, TO_CLEAN_UP = 2 };
__attribute__((used)) int __ptxtool_exit[2];

/* Shared memory, where errno lives, starts out with anything in it. */
static void clear_errno(void) {
  if (__errno_location) *__errno_location() = 0;
}

/* Runs the atexit handlers and the destructors. One of them may call exit again. */
static void clean_up(void) {
  static int has_begun;
  if (!has_begun++) {
    if (__ptxtool_end_thread) __ptxtool_end_thread(1);
    if (__ptxtool_run_atexit) __ptxtool_run_atexit();
    for (Function **entry = __fini_array_end; entry != __fini_array_start;) CALL (*--entry)();
    if (__ptxtool_run_atexit) __ptxtool_run_atexit();
  }
  if (__ptxtool_flush_all) __ptxtool_flush_all();
}

NORETURN void __ptxtool_leave(void) {
  if (__ptxtool_release_files) __ptxtool_release_files();
  __nvvm_exit();
}

/* Statuses are OR-ed, so that one thread's success cannot hide another's failure. */
NORETURN static void stop(int state, int status) {
  __atomic_fetch_or(&__ptxtool_exit[STATUS], status, __ATOMIC_RELAXED);
  __atomic_fetch_or(&__ptxtool_exit[STATE], state, __ATOMIC_RELAXED);
  __ptxtool_leave();
}

NORETURN void __ptxtool_stop(int status) { stop(ENDED, status); }

/* Other threads go on, so with any of those, the handlers and the flush have to wait for _end. */
NORETURN void __ptxtool_finish(int status) {
  if ((__nvvm_read_ptx_sreg_ntid_x() | __nvvm_read_ptx_sreg_ntid_y() |
       __nvvm_read_ptx_sreg_ntid_z() | __nvvm_read_ptx_sreg_nctaid_x() |
       __nvvm_read_ptx_sreg_nctaid_y() | __nvvm_read_ptx_sreg_nctaid_z()) == 1) {
    clean_up();
    stop(ENDED, status);
  }
  if (__ptxtool_end_thread) __ptxtool_end_thread(0);
  stop(TO_CLEAN_UP, status);
}

KERNEL void _begin(int argc, char **argv, char **envp) {
  if (&environ) environ = envp;
  clear_errno();
  /* As in glibc, a constructor may take main's arguments. */
  for (Function **entry = __init_array_start; entry != __init_array_end; entry++)
    CALL((void (*)(int, char **, char **)) * entry)(argc, argv, envp);
}

KERNEL void _start(int argc, char **argv, char **envp, int *status) {
  clear_errno();
  if (__ptxtool_begin_thread) __ptxtool_begin_thread();
  int result;
  CALL result = main(argc, argv, envp);
  if (__ptxtool_end_thread) __ptxtool_end_thread(0);
  if (!result) return;
  __atomic_fetch_or(status, result, __ATOMIC_RELAXED);
  __atomic_fetch_or(&__ptxtool_exit[STATUS], result, __ATOMIC_RELAXED);
}

KERNEL void _end(void) {
  if (__ptxtool_exit[STATE] & ENDED) return;
  clear_errno();
  if (!__ptxtool_exit[STATE]) __ptxtool_exit[STATUS] = 0; /* a handler's _Exit replaces main's */
  /* A handler ends at a mutex that an exiting thread has kept. */
  else if (__ptxtool_flush_all) __ptxtool_flush_all();
  clean_up();
}
