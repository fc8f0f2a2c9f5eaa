cmake_minimum_required(VERSION 3.25...4.5)
project(saxpy LANGUAGES C)

find_package(PyPTX REQUIRED)

# Device code: a library, and a fatbin with two kernels for two generations of GPU.
pyptx_add_library(vecmath STATIC vecmath/vecmath.c)
target_include_directories(vecmath PUBLIC vecmath)

pyptx_add_module(kernels kernels.cu ARCHITECTURES 80 90)
target_link_libraries(kernels PRIVATE vecmath)

# A host program with the fatbin inside it.
add_executable(saxpy main.c driver.c)
target_link_libraries(saxpy PRIVATE ${CMAKE_DL_LIBS})
pyptx_embed(saxpy kernels)

# Device tests run on a GPU if there is one, and else on the CPU.
enable_testing()
pyptx_add_executable(vecmath_test tests/vecmath_test.c)
target_link_libraries(vecmath_test PRIVATE vecmath)
pyptx_add_test(NAME vecmath COMMAND vecmath_test THREADS 32)
pyptx_add_test(NAME kernels
  COMMAND tests/kernels_test.py $<TARGET_FILE:kernels> ${PyPTX_TEST_DEVICE})
pyptx_add_test(NAME host COMMAND saxpy)
