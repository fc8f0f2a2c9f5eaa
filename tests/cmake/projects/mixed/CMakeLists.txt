# Host and device targets in one tree. Most sources check their own flags with #error.
cmake_minimum_required(VERSION 3.25)
project(mixed C CXX)
enable_testing()

# None of this is for the device.
string(APPEND CMAKE_C_FLAGS " -DHOST_FLAG")
string(APPEND CMAKE_CXX_FLAGS " -DHOST_FLAG")
string(APPEND CMAKE_EXE_LINKER_FLAGS " -Wl,-z,now -Wl,--hash-style=gnu -ldl")
add_compile_options(-march=native -DHOST_FLAG)
add_link_options(-Wl,--build-id -Wl,-Map=host.map)
add_library(host_support host_support.c)
link_libraries(host_support)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

function(find_it)
  find_package(PyPTX REQUIRED)
endfunction()
find_it()

add_library(common INTERFACE)
target_sources(common INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/interface.c>")
target_compile_features(common INTERFACE cxx_std_20)

add_custom_command(OUTPUT generated.c
  COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/generated.c.in" generated.c
  DEPENDS generated.c.in VERBATIM)
file(GENERATE OUTPUT "$<CONFIG>/per_config.c"
  CONTENT "int per_config(void) { return $<IF:$<CONFIG:Debug>,1,2>; }\n")

pyptx_add_module(kernels kernels.cu shared.c generated.c ARCHITECTURES 80 90)
target_link_libraries(kernels PRIVATE mixed::numbers common)
set_source_files_properties(shared.c PROPERTIES COMPILE_DEFINITIONS SOURCE_PROPERTY)
add_custom_command(TARGET kernels POST_BUILD
  COMMAND "${CMAKE_COMMAND}" -E copy "$<TARGET_FILE:kernels>" "copy-$<CONFIG>.bin" VERBATIM)

pyptx_add_module(text-kernel tiny.c ARCHITECTURES 86 FORMAT ptx)
pyptx_add_module(binary tiny.c ARCHITECTURES 86 FORMAT cubin)

add_subdirectory(device)
add_subdirectory(later)
target_sources(numbers PRIVATE "$<$<BOOL:1>:${CMAKE_CURRENT_SOURCE_DIR}/later/from_parent.cpp>")

add_library(carrier SHARED carrier.cpp)
pyptx_embed(carrier text-kernel)
add_executable(app main.c shared.c generated.c)
target_link_libraries(app PRIVATE common carrier)
set_target_properties(app carrier PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
pyptx_embed(app kernels)
add_test(NAME host COMMAND app)

install(TARGETS numbers kernels EXPORT mixed)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT mixed NAMESPACE mixed:: FILE mixedConfig.cmake DESTINATION lib/cmake/mixed)
