cmake_minimum_required(VERSION 3.25...4.5)
project(gpu_stats LANGUAGES NONE)

find_package(PyPTX REQUIRED)

pyptx_add_module(kernels src/histogram.cu ARCHITECTURES 75 90 MAX_REGISTERS 32 MAX_SPILLS 0)
install(TARGETS kernels DESTINATION gpu_stats)
