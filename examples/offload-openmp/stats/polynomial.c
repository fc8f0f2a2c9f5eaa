#include "stats.h"

float coefficients[3] = {0, 1, 0};

float polynomial(float x) { return coefficients[0] + x * (coefficients[1] + x * coefficients[2]); }
