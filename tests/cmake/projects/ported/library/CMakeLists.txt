add_library(ported ported.c)
target_include_directories(ported PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>")
target_precompile_headers(ported PRIVATE <string.h>)

add_executable(unit unit.c)
target_link_libraries(unit ported)
add_test(NAME unit COMMAND ./unit)
