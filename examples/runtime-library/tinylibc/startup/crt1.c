/* The three kernels that a loader launches, in this order. `ptxtool run` is such a loader. */
#define KERNEL __attribute__((nvptx_kernel, visibility("protected")))

int main(int argc, char **argv, char **envp);

char **environ;

KERNEL void _begin(int argc, char **argv, char **envp) { environ = envp; }

KERNEL void _start(int argc, char **argv, char **envp, int *status) {
  __atomic_fetch_or(status, main(argc, argv, envp), __ATOMIC_RELAXED);
}

KERNEL void _end(void) {}
