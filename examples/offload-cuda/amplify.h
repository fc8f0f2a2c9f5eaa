#pragma once

// Multiplies n samples in the GPU's memory by a factor, and clips them to [-1, 1].
void amplify(float *samples, int n, float factor);
