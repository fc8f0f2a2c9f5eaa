# cmake -B build -DCMAKE_C_COMPILER=clang-19 && cmake --build build
cmake_minimum_required(VERSION 3.25...4.5)
project(offload_openmp LANGUAGES C)

find_package(PyPTX REQUIRED)

add_library(stats STATIC stats/polynomial.c stats/sum.c)
target_include_directories(stats PUBLIC stats)

add_executable(tabulate main.c tabulate.c)
target_link_libraries(tabulate PRIVATE stats)
pyptx_enable_offload_lto(tabulate ARCHITECTURES 80)

# Its target regions run on a GPU or an emulated one, and never fall back to the host.
enable_testing()
add_test(NAME tabulate COMMAND tabulate)

option(DEBUG_LIBRARY "Compile the library as in Debug, whatever the build type")
if(DEBUG_LIBRARY)
  target_compile_options(stats PRIVATE -O0 -g)
endif()
