# cmake -B build -DCMAKE_CXX_COMPILER=clang++-22 && cmake --build build
cmake_minimum_required(VERSION 3.25...4.5)
project(offload_cuda LANGUAGES CXX)

find_package(PyPTX REQUIRED)

add_library(signal STATIC signal/clip.cu signal/energy.cu)
target_include_directories(signal PUBLIC signal)

add_executable(amplify main.cpp amplify.cu)
target_link_libraries(amplify PRIVATE signal)
pyptx_enable_offload_lto(amplify ARCHITECTURES 80)

# With the shared runtime, the test runs on the CPU where there is no GPU.
set_target_properties(amplify PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
enable_testing()
pyptx_add_test(NAME amplify COMMAND amplify)

# A Debug library in a Release program: LLVM's own device link stops at this.
option(DEBUG_LIBRARY "Compile the library as in Debug, whatever the build type")
if(DEBUG_LIBRARY)
  target_compile_options(signal PRIVATE -O0 -g)
endif()
