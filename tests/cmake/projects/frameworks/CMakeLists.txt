cmake_minimum_required(VERSION 3.25)
project(frameworks C CXX)
enable_testing()

add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)
add_executable(with_gtest with_gtest.cpp)
target_link_libraries(with_gtest PRIVATE GTest::gtest_main)
include(GoogleTest)
gtest_discover_tests(with_gtest DISCOVERY_TIMEOUT 120)

# Only that folder, since the host's C library is beside it.
add_executable(with_doctest with_doctest.cpp)
target_include_directories(with_doctest PRIVATE /usr/include/doctest)
foreach(name passes fails)
  add_test(NAME doctest.${name} COMMAND with_doctest --test-case=${name})
endforeach()
