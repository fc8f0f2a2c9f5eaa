# cmake -P WriteSource.cmake <name> <image> <source> <ptxtool> [<toolkit option>]
# writes a source that has the assembler include <image>.
cmake_minimum_required(VERSION 3.25...4.5)

set(name "${CMAKE_ARGV3}")
set(image "${CMAKE_ARGV4}")
file(SIZE "${image}" size)
file(SHA256 "${image}" hash)
execute_process(COMMAND "${CMAKE_ARGV6}" cmake-stack "${image}" ${CMAKE_ARGV7}
  OUTPUT_VARIABLE stack_size OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

# Once for the assembler's string, and once for the C string around it.
string(REGEX REPLACE "[\\\"]" "\\\\\\0" path "${image}")
string(REGEX REPLACE "[\\\"?]" "\\\\\\0" path "${path}")

file(READ "${CMAKE_CURRENT_LIST_DIR}/image.c.in" template)
string(CONFIGURE "${template}" text @ONLY)
file(WRITE "${CMAKE_ARGV5}" "${text}")
