"""Cross-compiling a whole project."""

import json
import os

import pytest
from cmake_support import NEWEST, ODD_NAME, PROJECTS, Tree, images, oldest_cmake, toolchain
from support import KERNEL, run, system_tool

DEVICE_TESTS = "unit", "by_target", "by_path", "old_style"
PASSED = dict.fromkeys((*DEVICE_TESTS, "script"), "Passed")
DISABLED = {**dict.fromkeys(DEVICE_TESTS, "Not Run (Disabled)"), "script": "Passed"}
HEADER = "cmake_minimum_required(VERSION 3.25)\nproject(test C)\n"


@pytest.mark.parametrize("cmake", [lambda: NEWEST, oldest_cmake], ids=["newest", "oldest"])
def test_configure_checks_tell_the_truth(tmp_path, cmake):
    host = tmp_path / "host"
    (host / "lib/cmake/HostPackage").mkdir(parents=True)
    (host / "lib/cmake/HostPackage/HostPackageConfig.cmake").touch()
    env = {"PATH": f"{os.environ['PATH']}{os.pathsep}{host / 'bin'}"}
    tree = Tree(tmp_path, PROJECTS / "ported", cmake=cmake(), env=env)
    tree.configure(*toolchain(), "-DWITH_CHECKS=ON")
    assert (tree.binary / "answers").read_text().splitlines() == [
        "STRTOL;COS;SNPRINTF;FOPEN;STDINT_H;SHADOW;IPO;HOST_PROGRAM",
        "8 8 7 printed",
    ]


@pytest.mark.parametrize("cmake", [lambda: NEWEST, oldest_cmake], ids=["newest", "oldest"])
@pytest.mark.parametrize("variable", ["CMAKE_PREFIX_PATH", "CMAKE_FIND_ROOT_PATH", "CMAKE_SYSROOT"])
def test_finds_what_is_installed_where_the_user_says(tmp_path, cmake, variable):
    tree = Tree(tmp_path, cmake=cmake())
    prefix = tmp_path / "prefix"
    for name in "include/dep.h", "lib/libdep.a", "lib/cmake/Dep/DepConfig.cmake":
        tree.write(prefix / name, "")
    tree.write("vendor/VendoredConfig.cmake", "")
    tree.write("vendor/vendored.h", "")
    searches = """
        find_package(Dep REQUIRED)
        find_library(LIBRARY dep REQUIRED)
        find_path(HEADER dep.h REQUIRED)
        find_package(Vendored REQUIRED HINTS ${CMAKE_SOURCE_DIR}/vendor)
        find_path(VENDORED vendored.h REQUIRED HINTS ${CMAKE_SOURCE_DIR}/vendor)
        message("found ${Dep_DIR} ${LIBRARY} ${HEADER}.")
    """
    tree.write("CMakeLists.txt", HEADER + searches)
    output = tree.configure(*toolchain(), f"-D{variable}={prefix}")
    assert f"found {prefix}/lib/cmake/Dep {prefix}/lib/libdep.a {prefix}/include." in output


def test_makefiles_with_the_builtin_clang_and_several_gpus(tmp_path):
    system_tool("make", "make")
    options = {"generator": "Unix Makefiles", "env": {"PTXTOOL_CLANG": "builtin"}}
    tree = Tree(tmp_path / ODD_NAME, PROJECTS / "ported", cmake=oldest_cmake(), **options)
    tree.configure(*toolchain(), "-DPyPTX_ARCHITECTURES=80-real;90-virtual")
    assert "warning" not in tree.build()
    assert tree.ctest() == PASSED
    assert images(tree.output("program")) == ["sm_80.cubin", "sm_80.ptx", "sm_90.ptx"]


def test_each_configuration_follows_its_policy(tmp_path):
    tree = Tree(tmp_path / ODD_NAME, PROJECTS / "ported", generator="Ninja Multi-Config")
    assert "device tests are disabled in Debug," in tree.configure(*toolchain())
    assert "warning" not in tree.build()
    assert tree.ctest() == PASSED
    assert tree.ctest("-C", "Debug") == DISABLED
    assert tree.ctest("-C", "Debug", "--test-dir", tree.binary / "library") == {
        "unit": "Not Run (Disabled)"
    }
    command = tree.compile_command("ported.c", "ported")
    assert {"-O3", "-DNDEBUG"} <= set(command)
    assert not any(word.startswith("-march") for word in command)


def test_preset_with_flags_of_its_own(tree):
    variables = {
        "CMAKE_BUILD_TYPE": "Debug",
        "CMAKE_C_FLAGS": "-march=sm_86 -O1",
        "PyPTX_DEVICE_TESTS": "ON",
    }
    preset = {"name": "gpu", "toolchainFile": toolchain()[1], "cacheVariables": variables}
    tree.write("CMakePresets.json", json.dumps({"version": 3, "configurePresets": [preset]}))
    tree.write("main.c", "int main(void) { return __CUDA_ARCH__ != 860 || !__OPTIMIZE__; }")
    tests = "enable_testing()\nadd_executable(main main.c)\nadd_test(NAME main COMMAND main)"
    tree.write("CMakeLists.txt", HEADER + tests)
    tree.configure("--preset", "gpu")
    tree.build()
    assert tree.ctest() == {"main": "Passed"}
    assert "sm_86.cubin" in images(tree.output("main"))


def test_modules_beside_plain_targets(tree):
    tree.write("value.c", "int value(void) { return 1234567; }")
    tree.write("k.c", f"int value(void);\n{KERNEL} void k(int *out) {{ *out = value(); }}")
    tree.lists(
        "add_library(value value.c)\npyptx_add_module(k k.c FORMAT ptx ARCHITECTURES 90)\n"
        "target_link_libraries(k value)",
        "C",
    )
    tree.configure(*toolchain())
    tree.build()
    assert "1234567" in tree.output("k.ptx").read_text()


@pytest.mark.parametrize("headers", ["include", "include/nvptx64-nvidia-cuda"])
def test_sysroot_of_the_users_replaces_ours(tree, headers):
    tree.write(f"sysroot/{headers}/stdio.h", "#define OWN_STDIO 1")
    tree.write(
        "a.c", "#include <stdio.h>\n#if !OWN_STDIO || __has_include(<math.h>)\n#error\n#endif"
    )
    tree.write("CMakeLists.txt", HEADER + "add_library(a a.c)\nadd_executable(p a.c)")
    tree.configure(*toolchain(), f"-DCMAKE_SYSROOT={tree.source / 'sysroot'}")
    tree.build("--target", "a")
    link = run("ninja", "-C", tree.binary, "-t", "commands", "p").stdout.splitlines()[-1]
    assert f"--sysroot={tree.source / 'sysroot'}" in link
