#include <stdexcept>

#include "forces.cuh"

__managed__ int landed;

template <class Body> __global__ void for_each(int count, Body body) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) body(index);
}

static void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

int step(std::vector<Particle> &particles, float gravity, float seconds) {
  int count = particles.size();
  size_t bytes = count * sizeof(Particle);
  Particle *on_device;
  check(cudaMalloc(&on_device, bytes));
  check(cudaMemcpy(on_device, particles.data(), bytes, cudaMemcpyHostToDevice));
  set_gravity(gravity);
  landed = 0;
  for_each<<<(count + 127) / 128, 128>>>(count, [=] __device__(int index) {
    fall(on_device[index], seconds);
    if (std::get<0>(on_device[index]) <= 0) atomicAdd(&landed, 1);
  });
  check(cudaGetLastError());
  check(cudaMemcpy(particles.data(), on_device, bytes, cudaMemcpyDeviceToHost));
  check(cudaFree(on_device));
  return landed;
}
