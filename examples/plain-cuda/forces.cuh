#pragma once
#include "particles.h"

void set_gravity(float value);
__device__ void fall(Particle &particle, float seconds);
