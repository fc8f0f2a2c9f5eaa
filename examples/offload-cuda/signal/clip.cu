#include "signal_math.h"

__device__ float clip(float sample, float limit) { return fminf(fmaxf(sample, -limit), limit); }
