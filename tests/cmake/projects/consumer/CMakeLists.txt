# Uses what the "mixed" project installed.
cmake_minimum_required(VERSION 3.25)
project(consumer C)
find_package(mixed REQUIRED)
find_package(PyPTX REQUIRED)

pyptx_add_module(own own.c ARCHITECTURES 89 FORMAT ptx)
target_link_libraries(own PRIVATE mixed::numbers)

add_executable(app main.c)
pyptx_embed(app mixed::kernels NAME theirs)
