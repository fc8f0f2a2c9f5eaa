#pragma once

// Sets values[i] to polynomial(i).
void tabulate(float *values, long n);
