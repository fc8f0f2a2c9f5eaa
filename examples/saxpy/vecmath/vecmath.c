#include "vecmath.h"

#include <gpuintrin.h>
#include <math.h>

float axpy(float a, float x, float y) { return fmaf(a, x, y); }

float warp_sum(float value) {
  for (unsigned distance = 16; distance > 0; distance /= 2)
    value += __gpu_shuffle_idx_f32(0xffffffff, __gpu_lane_id() ^ distance, value, 32);
  return value;
}
