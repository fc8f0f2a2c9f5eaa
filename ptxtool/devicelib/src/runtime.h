/* What the parts of the device library share. It needs no other header. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef __SIZE_TYPE__ size_t;

/* A weak reference links nothing: it is null unless something else has brought the definition in.
 * That is how a kernel pays for no feature that it does not use. */
#define OPTIONAL __attribute__((__weak__))
#define NORETURN __attribute__((noreturn))

enum { CONSOLE_OUT = 1, CONSOLE_ERROR = 2 };

/* Prints `length` bytes, which must be followed by a NUL. Zero, or -1 for an error. */
int __ptxtool_print(int console, const char *text, size_t length);
/* Whether a write to each has failed. It exists where a program can ask. */
OPTIONAL extern int __ptxtool_console_errors[CONSOLE_ERROR + 1];
static inline void note_failure(int console) {
  if (__ptxtool_console_errors && console <= CONSOLE_ERROR)
    __atomic_store_n(&__ptxtool_console_errors[console], 1, __ATOMIC_RELAXED);
}
/* Says why, and aborts. */
NORETURN void __ptxtool_fail(const char *why);

/* A lock is a word that is zero while it is free. Its holder may retire it instead of unlocking it,
 * and from then on __ptxtool_lock takes nothing and returns false. */
enum { LOCK_RETIRED = 2 };
int __ptxtool_lock(unsigned *lock);
/* For a lock that no thread keeps when it exits. */
void __ptxtool_lock_patiently(unsigned *lock);
int __ptxtool_try_lock(unsigned *lock);
void __ptxtool_unlock(unsigned *lock);

/* Defined by the start-up code, so null in a module of kernels. */
#ifndef DEFINES_PROGRAM
OPTIONAL extern int __ptxtool_exit[2];
OPTIONAL NORETURN void __ptxtool_finish(int status);
OPTIONAL NORETURN void __ptxtool_leave(void);
OPTIONAL NORETURN void __ptxtool_stop(int status);

/* For loops that wait: the thread they wait for may have called exit or abort. */
static inline void leave_if_stopped(void) {
  if (__ptxtool_stop && __atomic_load_n(__ptxtool_exit, __ATOMIC_RELAXED)) __ptxtool_leave();
}
#endif

/* errno takes shared memory, so it exists only where the program reads it. */
#ifndef READS_ERRNO
OPTIONAL __attribute__((const)) int *__errno_location(void);
#endif

static inline unsigned thread_in_block(void) {
  unsigned row = __nvvm_read_ptx_sreg_tid_z() * __nvvm_read_ptx_sreg_ntid_y() +
                 __nvvm_read_ptx_sreg_tid_y();
  return row * __nvvm_read_ptx_sreg_ntid_x() + __nvvm_read_ptx_sreg_tid_x();
}

/* Tells this thread from all that run beside it. The low five bits are its lane. */
static inline unsigned long thread_identity(void) {
  unsigned long row =
      __nvvm_read_ptx_sreg_ctaid_z() * (unsigned long)__nvvm_read_ptx_sreg_nctaid_y() +
      __nvvm_read_ptx_sreg_ctaid_y();
  unsigned long block = row * __nvvm_read_ptx_sreg_nctaid_x() + __nvvm_read_ptx_sreg_ctaid_x();
  unsigned long grid;
  __asm__("mov.u64 %0, %%gridid;" : "=l"(grid));
  return 1UL << 63 | grid << 44 | block << 10 | thread_in_block();
}

#ifdef __cplusplus
}
#endif
