/* A GPU has no thread-local storage, so each thread of a block has a slot in shared memory. */
#define READS_ERRNO
#include "runtime.h"

enum { MOST_THREADS_IN_A_BLOCK = 1024 };

__attribute__((loader_uninitialized)) static __attribute__((address_space(3))) int
    __ptxtool_errno[MOST_THREADS_IN_A_BLOCK];

int *__errno_location(void) { return (int *)&__ptxtool_errno[thread_in_block()]; }
