# An ordinary CUDA project, written for nvcc.
cmake_minimum_required(VERSION 3.25)
project(particles LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr>")

add_library(forces STATIC forces.cu)

add_executable(particles main.cpp step.cu)
target_link_libraries(particles PRIVATE forces CUDA::toolkit)

enable_testing()
add_test(NAME particles COMMAND particles)
