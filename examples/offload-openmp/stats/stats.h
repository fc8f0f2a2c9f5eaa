#pragma once

#pragma omp declare target
extern float coefficients[3];
float polynomial(float x);
#pragma omp end declare target

float sum(const float *values, long n);
