#include "tabulate.h"

#include "stats.h"

void tabulate(float *values, long n) {
#pragma omp target teams distribute parallel for map(from : values[0 : n])
  for (long i = 0; i < n; i++) values[i] = polynomial(i);
}
