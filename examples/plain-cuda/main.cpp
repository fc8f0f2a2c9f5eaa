#include <cstdio>

#include "particles.h"

int main() {
  std::vector<Particle> particles;
  for (int height = 1; height <= 1000; height++) particles.emplace_back(height, 0);

  // Each falls 20 m.
  int landed = step(particles, 10, 2);
  auto [height, speed] = particles.back();
  std::printf("%d landed; the highest is at %g m, moving at %g m/s\n", landed, height, speed);
  return !(landed == 20 && height == 980 && speed == -20);
}
