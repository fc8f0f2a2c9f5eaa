#include "forces.cuh"

__constant__ float gravity;

void set_gravity(float value) { cudaMemcpyToSymbol(gravity, &value, sizeof value); }

__device__ void fall(Particle &particle, float seconds) {
  float &height = std::get<0>(particle), &speed = std::get<1>(particle);
  height += (speed - gravity * seconds / 2) * seconds;
  speed -= gravity * seconds;
}
