#include "stats.h"

float sum(const float *values, long n) {
  float total = 0;
#pragma omp target parallel for reduction(+ : total) map(to : values[0 : n]) map(total)
  for (long i = 0; i < n; i++) total += values[i];
  return total;
}
