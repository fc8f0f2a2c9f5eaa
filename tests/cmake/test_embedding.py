import re

from support import KERNEL, run, system_tool

LISTS = """
add_compile_options(-Wall -Wextra -pedantic -Werror)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
pyptx_add_module(k shared.cpp)
add_library(archive STATIC shared.cpp)
pyptx_embed(archive k)
add_library(objects OBJECT shared.cpp)
pyptx_embed(objects k NAME other)
add_executable(app main.cpp)
target_link_libraries(app archive objects)
install(TARGETS archive EXPORT all)
install(EXPORT all DESTINATION lib)
"""
MAIN = """
#include <cstdio>
#include "k_image.h"
#include "other_image.h"
int main() { std::printf("%zu %zu %zu", k_image_size, other_image_size, k_image_stack_size); }
"""


def test_into_libraries_of_a_cxx_project_with_quotes_in_its_path(tree):
    system_tool("c++", "g++")
    tree.source = tree.source.with_name('a "quoted" name')
    kernel = f"{KERNEL} void k(int *p, int n) {{ std::sort(p, p + n); }}"
    tree.write("shared.cpp", f"#include <algorithm>\n#ifdef __NVPTX__\n{kernel}\n#endif\n")
    tree.write("main.cpp", MAIN)
    tree.lists(LISTS, "CXX")
    tree.configure()
    stack = re.search(r"cudaLimitStackSize, (\d+)", tree.build())[1]
    size = tree.output("k.fatbin").stat().st_size
    assert run(tree.output("app")).stdout == f"{size} {size} {stack}"
