# A project that knows nothing of GPUs, with the habits of real ones.
cmake_minimum_required(VERSION 3.13)
project(ported C)
set(CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/modules")
enable_language(CXX)
include(CTest)

if(WITH_CHECKS)
  add_subdirectory(checks)
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
add_subdirectory(library)

add_executable(generator generator.c)
add_custom_command(OUTPUT table.h COMMAND generator > table.h DEPENDS generator VERBATIM)

add_executable(program program.cpp table.h)
target_include_directories(program PRIVATE "${PROJECT_BINARY_DIR}")
target_compile_features(program PRIVATE cxx_std_20)
target_link_libraries(program ported m ${CMAKE_DL_LIBS})

add_test(NAME by_target COMMAND program "" "a;b")
add_test(NAME by_path COMMAND $<TARGET_FILE:program> "" "a;b")
add_test(old_style program)
set_tests_properties(old_style PROPERTIES WILL_FAIL TRUE)
add_test(NAME script COMMAND "${CMAKE_COMMAND}" -E true)
