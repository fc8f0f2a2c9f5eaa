#pragma once
#include <tuple>
#include <vector>

// A height and a speed.
using Particle = std::tuple<float, float>;

// Lets the particles fall for that long, and returns how many have reached the ground.
int step(std::vector<Particle> &particles, float gravity, float seconds);
