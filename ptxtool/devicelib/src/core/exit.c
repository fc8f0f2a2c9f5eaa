/* The ways to stop. Outside a program there is no status to return, so each of them traps. */
#include "runtime.h"

enum { ABORTED = 128 + 6 }; /* what a shell reports after SIGABRT */

NORETURN static void stop(int status) {
  if (__ptxtool_stop) __ptxtool_stop(status);
  __builtin_trap();
}

void _Exit(int status) { stop(status); }
void _exit(int status) { stop(status); }
void abort(void) { stop(ABORTED); }

void exit(int status) {
  if (__ptxtool_finish) __ptxtool_finish(status);
  __builtin_trap();
}
