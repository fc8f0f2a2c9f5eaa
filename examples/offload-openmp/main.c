#include <stdio.h>

#include "stats.h"
#include "tabulate.h"

int main(void) {
  float values[100];
  coefficients[2] = 1;
#pragma omp target update to(coefficients)
  tabulate(values, 100);
  float total = sum(values, 100);
  printf("sum: %g\n", total);
  return total != 99 * 100 * 101 / 3; // of x + x * x
}
