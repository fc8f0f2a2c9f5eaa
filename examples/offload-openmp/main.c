#include <stdio.h>

#include "stats.h"
#include "tabulate.h"

// Without a GPU, OpenMP runs the same regions on the host.
int main(void) {
  float values[100];
  coefficients[2] = 1;
#pragma omp target update to(coefficients)
  tabulate(values, 100);
  printf("sum: %g\n", sum(values, 100));
}
