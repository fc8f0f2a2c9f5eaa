/* A device program: every thread runs main(). */
#include <assert.h>
#include <gpuintrin.h>

#include "vecmath.h"

int main(void) {
  float lane = (float)__gpu_lane_id();
  assert(axpy(2, lane, 1) == 2 * lane + 1);
  assert(warp_sum(lane) == 31 * 32 / 2);
  return 0;
}
