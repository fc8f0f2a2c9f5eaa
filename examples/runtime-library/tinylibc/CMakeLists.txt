# A C library for NVIDIA GPUs, built the way LLVM builds its own. Nothing here names PyPTX:
#
#   cmake -B build -G Ninja --toolchain "$(ptxtool config --toolchain-file)"
cmake_minimum_required(VERSION 3.25...4.5)
project(tinylibc VERSION 1.0 LANGUAGES C)
include(GNUInstallDirs)
enable_testing()

# What the library and its users compile and link with: these headers, and no other libc.
add_library(headers INTERFACE)
target_sources(headers INTERFACE FILE_SET HEADERS BASE_DIRS include
  FILES include/stdio.h include/stdlib.h include/string.h)
target_compile_options(headers INTERFACE -nostdlibinc)
target_link_options(headers INTERFACE -nostdlib -static)

function(add_entrypoint name source)
  add_library(${name} OBJECT ${source})
  target_link_libraries(${name} PUBLIC headers)
  target_compile_options(${name} PRIVATE -ffreestanding -fno-builtin -nogpulib -flto
    -fvisibility=hidden -fconvergent-functions --cuda-feature=+ptx63)
endfunction()

add_entrypoint(crt1 startup/crt1.c)

add_library(c STATIC)
target_link_libraries(c PUBLIC headers)

foreach(function IN ITEMS atoi memcpy memset puts strcmp strlen)
  add_entrypoint(${function} src/${function}.c)
  target_sources(c PRIVATE $<TARGET_OBJECTS:${function}>)

  add_executable(${function}_test test/${function}_test.c)
  target_link_libraries(${function}_test PRIVATE crt1 c)
  target_compile_options(${function}_test PRIVATE -fno-builtin) # or clang computes the answers
  target_link_options(${function}_test PRIVATE
    -Wl,--suppress-stack-size-warning -Wl,-mllvm,-nvptx-emit-init-fini-kernel)
  add_test(NAME ${function} COMMAND ${function}_test)
  list(APPEND objects $<TARGET_OBJECTS:${function}>)
endforeach()
set_tests_properties(puts PROPERTIES PASS_REGULAR_EXPRESSION "^100% of a line\n$")

# The whole library as one module of bitcode.
add_executable(bitcode ${objects})
set_target_properties(bitcode PROPERTIES OUTPUT_NAME libc.bc)
target_link_options(bitcode PRIVATE -r -nostdlib -Wl,--lto-emit-llvm)

install(TARGETS c crt1 headers EXPORT tinylibc
  FILE_SET HEADERS OBJECTS DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(FILES $<TARGET_FILE:bitcode> TYPE LIB)
install(EXPORT tinylibc NAMESPACE tinylibc:: FILE tinylibcConfig.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/tinylibc)
