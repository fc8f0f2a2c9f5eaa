"""Languages, standards and flags, read from compile_commands.json."""

import pytest
from cmake_support import NEWEST, Tree, oldest_cmake

STANDARDS = """
pyptx_add_library(plain a.c b.cpp c.cu)

pyptx_add_library(features a.c b.cpp c.cu)
target_compile_features(features PRIVATE c_std_23 cxx_std_23 cxx_std_11)

set(CMAKE_CXX_STANDARD 14)
set(CMAKE_CXX_EXTENSIONS OFF)
pyptx_add_library(variables a.c b.cpp c.cu)
set_target_properties(variables PROPERTIES C_STANDARD 99 CUDA_STANDARD 20)
"""
IMPORTED = """
add_library(package INTERFACE IMPORTED)
set_property(TARGET package PROPERTY INTERFACE_COMPILE_FEATURES cxx_std_20)
pyptx_add_library(inherits ../a.c ../b.cpp ../c.cu)
target_link_libraries(inherits package)
"""


@pytest.fixture(params=[lambda: NEWEST, oldest_cmake], ids=["newest", "oldest"])
def tree(request, tmp_path):
    tree = Tree(tmp_path, cmake=request.param())
    for name in "a.c", "b.cpp", "c.cu":
        tree.write(name, "")
    return tree


def test_standards(tree):
    tree.write("sub/CMakeLists.txt", IMPORTED)
    tree.lists("add_subdirectory(sub)" + STANDARDS)
    tree.configure()

    def standards(target):
        words = (w for name in ("a.c", "b.cpp", "c.cu") for w in tree.compile_command(name, target))
        return [word.removeprefix("-std=") for word in words if word.startswith("-std=")]

    assert standards("plain") == ["gnu17", "gnu++17", "gnu++17"]
    assert standards("features") == ["gnu23", "gnu++23", "gnu++23"]
    assert standards("variables") == ["gnu99", "c++14", "c++20"]
    assert standards("inherits") == ["gnu17", "gnu++20", "gnu++20"]


def test_language_of_a_source_and_flags_by_language(tree):
    tree.write("listed.cu", "#error only listed")
    tree.lists("""
        pyptx_add_library(l $<IF:$<CONFIG:Debug>,listed.cu,a.c> b.cpp listed.cu)
        set_source_files_properties(a.c PROPERTIES LANGUAGE CXX)
        set_source_files_properties(b.cpp PROPERTIES LANGUAGE CUDA)
        set_source_files_properties(listed.cu PROPERTIES HEADER_FILE_ONLY ON)
        target_compile_options(l PRIVATE $<$<COMPILE_LANGUAGE:PTX_CUDA>:-ffast-math>)
    """)
    tree.configure("-DCMAKE_PTX_CXX_FLAGS=-O1")
    tree.build()
    as_cxx, as_cuda = tree.compile_command("a.c", "l"), tree.compile_command("b.cpp", "l")
    flags = {"-xc++", "-xcuda", "-ffast-math", "-O1", "-O3"}
    assert flags & set(as_cxx) == {"-xc++", "-O1"}
    assert flags & set(as_cuda) == {"-xcuda", "-ffast-math", "-O3"}


def test_package_found_in_one_subdirectory_serves_its_siblings(tree):
    tree.write("first/CMakeLists.txt", "find_package(PyPTX REQUIRED)")
    tree.write("second/CMakeLists.txt", "pyptx_add_library(l ../c.cu)")
    tree.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.10)\nproject(old NONE)\n"
        "add_subdirectory(first)\nadd_subdirectory(second)",
    )
    assert "Warning" not in tree.configure()
    tree.build()
    assert b"BC\xc0\xde" in (tree.binary / "second/libl.a").read_bytes()
