# A host project that uses the installed tinylibc, with -DCMAKE_PREFIX_PATH=<its prefix>.
cmake_minimum_required(VERSION 3.25...4.5)
project(consumer LANGUAGES NONE)

find_package(PyPTX REQUIRED)
find_package(tinylibc REQUIRED)

# The one libc.a serves every GPU.
pyptx_add_module(kernels parse.c ARCHITECTURES 75 90)
target_link_libraries(kernels PRIVATE tinylibc::c)

pyptx_add_executable(add add.c)
target_link_libraries(add PRIVATE tinylibc::crt1 tinylibc::c)

enable_testing()
pyptx_add_test(NAME add COMMAND add 40 2)
set_tests_properties(add PROPERTIES PASS_REGULAR_EXPRESSION "the answer")
