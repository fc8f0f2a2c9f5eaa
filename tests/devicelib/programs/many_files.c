/* Every thread uses the host at once: a file of its own, one stream for all, and the consoles. */
#include <errno.h>
#include <gpuintrin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *for_all;
static _Thread_local int calls = 5;
__attribute__((constructor)) static void open_for_all(void) { for_all = fopen("all.txt", "w"); }

int main(void) {
  int own = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x(), back, given;
  char name[16];
  snprintf(name, sizeof name, "%d.txt", own);
  calls += own;
  FILE *file = fopen(name, own % 2 ? "w+" : "r");
  if (!file && errno != ENOENT) return 1;
  if (file) {
    fprintf(file, "%*d", 20000, own);
    rewind(file);
    if (fscanf(file, "%d", &back) != 1 || back != own || fclose(file) || remove(name)) return 2;
  }
  if (scanf("%d", &given) != 1) return 4;
  fprintf(for_all, "thread %d has %d\n", own, calls);
  printf("out %d\n", given);
  fprintf(stderr, "error %d\n", own);
}
