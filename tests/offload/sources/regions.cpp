// One target region for each way in which OpenMP's optimiser treats a kernel.
#include <math.h>
#include <omp.h>
#include <stdio.h>

#pragma omp declare target
int order[4];
int steps;
struct Step {
  Step(int number) : number(number) { order[steps++] = number + omp_is_initial_device(); }
  ~Step() { order[steps++] = -number; }
  int number;
};
Step late __attribute__((init_priority(300))) = 2;
Step early __attribute__((init_priority(200))) = 1;
int scale = 3;
void fill(int *out, int base);
#pragma omp end declare target

// Serial code with side effects around two parallel regions, one of them in another file.
extern "C" void generic(int *out) {
#pragma omp target is_device_ptr(out)
  {
    int base = scale * 100;
    out[64] = omp_get_num_threads();
#pragma omp parallel for num_threads(32)
    for (int i = 0; i < 32; i++) out[i] = base + omp_get_thread_num();
    printf("between %d\n", out[31]);
    fill(out + 32, out[31]);
  }
}

// Serial code that the optimiser can guard, so that all threads run the kernel from its start.
extern "C" void guarded(int *out) {
#pragma omp target is_device_ptr(out)
  {
    out[64] = 7;
#pragma omp parallel for
    for (int i = 0; i < 64; i++) out[i] = out[64] * (int)sqrtf(i * i);
  }
}

// Unoptimised, the runtime takes so large an array from the driver's heap.
extern "C" void allocating(int *out) {
#pragma omp target is_device_ptr(out)
  {
    int squares[1000];
#pragma omp parallel for
    for (int i = 0; i < 1000; i++) squares[i] = i * i;
    out[1] = squares[out[0]];
  }
}

int main() {}
