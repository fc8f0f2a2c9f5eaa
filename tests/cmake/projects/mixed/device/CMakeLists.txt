pyptx_add_library(parts OBJECT parts.cu square.ll)

pyptx_add_library(numbers STATIC numbers.c ../include/numbers.h $<TARGET_OBJECTS:parts>)
add_library(mixed::numbers ALIAS numbers)
target_include_directories(numbers PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include>")
target_compile_definitions(numbers PUBLIC FROM_LIBRARY=7 PRIVATE "GREETING=\"it's $5\"")
set_target_properties(numbers PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF CXX_STANDARD 14)

pyptx_add_executable(selftest selftest.c "${PROJECT_BINARY_DIR}/$<CONFIG>/per_config.c")
target_link_libraries(selftest PRIVATE numbers)
pyptx_add_test(NAME device COMMAND selftest "" "a;b" "${PROJECT_SOURCE_DIR}"
  BLOCKS 2 THREADS 3 STACK_SIZE 32K HEAP_SIZE 1M)
