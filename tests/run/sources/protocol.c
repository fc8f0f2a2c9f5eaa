/* Start-up code other than ours, which leaves constructors to the loader as stock LLVM does. */
#define KERNEL __attribute__((nvptx_kernel))

int printf(const char *, ...);

__attribute__((constructor(1000))) void late(void) { printf("late\n"); }
__attribute__((constructor(200))) void early(void) { printf("early\n"); }
__attribute__((destructor(200))) void last(void) { printf("last\n"); }
__attribute__((destructor(1000))) void first(void) { printf("first\n"); }

KERNEL void _begin(int argc, char **argv, char **envp) { printf("%s\n", argv[1]); }
KERNEL void _start(int argc, char **argv, char **envp, int *status) { *status = 40 + argc; }
KERNEL void _end(void) { printf("end\n"); }
