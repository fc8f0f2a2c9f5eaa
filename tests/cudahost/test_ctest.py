"""Host programs under CTest, in projects that call PyPTX and in those that do not."""

from pathlib import Path

import pytest
from cmake_support import Tree
from offload_support import clang
from support import CUDA, SCRIPTS, system_tool

pytestmark = pytest.mark.usefixtures("without_a_gpu")
KERNEL = """__global__ void twice(int *p) { *p *= FACTOR; }
  int doubled(int n) {
    int *p;
    if (cudaMallocManaged(&p, sizeof n)) return 2 * n; // as a program that falls back would
    *p = n;
    twice<<<1, 1>>>(p);
    cudaDeviceSynchronize();
    return *p;
  }"""


def test_an_nvcc_project_needs_only_cache_variables(tmp_path):
    system_tool("g++", "g++")
    (tmp_path / "lib").mkdir()  # a full toolkit has this name too
    (tmp_path / "lib/libcudart.so").symlink_to(CUDA / "lib/libcudart.so.13")
    tree = Tree(tmp_path, env={"LIBRARY_PATH": f"{tmp_path / 'lib'}:{CUDA / 'lib'}"})
    tree.write("k.cu", f"{KERNEL}\nint main() {{ return doubled(4) != 8; }}")
    lists = """cmake_minimum_required(VERSION 3.29)
      project(theirs CUDA)
      enable_testing()
      foreach(factor 2 3)
        add_executable(by${factor} k.cu)
        target_compile_definitions(by${factor} PRIVATE FACTOR=${factor})
        add_test(NAME by${factor} COMMAND by${factor})
      endforeach()"""
    tree.write("CMakeLists.txt", lists)
    tree.configure(
        f"-DCMAKE_CUDA_COMPILER={CUDA / 'bin/nvcc'}",
        f"-DCMAKE_TEST_LAUNCHER={SCRIPTS / 'ptxtool'};run",
        "-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared",
    )
    tree.build()
    assert tree.ctest(status=8) == {"by2": "Passed", "by3": "Failed"}


def test_discovered_and_plain_tests_of_an_offload_library_reach_the_device(tmp_path):
    if not Path("/usr/include/gtest").is_dir():
        system_tool("GoogleTest", "libgtest-dev")
    tree = Tree(tmp_path)
    tree.write("k.cu", KERNEL)
    cases = (
        "TEST(k, zero) { EXPECT_EQ(doubled(0), 0); }\nTEST(k, four) { EXPECT_EQ(doubled(4), 8); }"
    )
    tree.write("test.cpp", f"#include <gtest/gtest.h>\nint doubled(int);\n{cases}")
    lists = """find_package(GTest REQUIRED)
      include(GoogleTest)
      enable_testing()
      add_library(k STATIC k.cu)
      target_compile_definitions(k PRIVATE FACTOR=3)
      add_executable(check test.cpp)
      target_link_libraries(check PRIVATE k GTest::gtest_main)
      gtest_discover_tests(check)
      add_test(plain check --gtest_filter=k.four)
      pyptx_enable_offload_lto(k)"""
    tree.lists(lists, "CXX")
    tree.configure(
        f"-DCMAKE_CXX_COMPILER={clang(22, 'clang++')}", "-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared"
    )
    tree.build()
    assert tree.ctest(status=8) == {"k.zero": "Passed", "k.four": "Failed", "plain": "Failed"}
    tree.configure("-DCMAKE_CUDA_RUNTIME_LIBRARY=Static")
    tree.build()
    assert set(tree.ctest(status=8).values()) == {"Failed"}
