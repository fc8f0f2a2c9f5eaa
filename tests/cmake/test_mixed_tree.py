"""projects/mixed, in a folder with an odd name, under each CMake, generator and clang."""

import re

import pytest
from cmake_support import (
    NEWEST,
    ODD_NAME,
    PROJECTS,
    Tree,
    images,
    oldest_cmake,
    ptx_by_architecture,
)
from support import run, system_tool

SETUPS = {
    "newest-ninja-builtin": (lambda: NEWEST, "Ninja", "builtin"),
    "oldest-make": (oldest_cmake, "Unix Makefiles", ""),
    "oldest-multi-config": (oldest_cmake, "Ninja Multi-Config", ""),
    "newest-make": (lambda: NEWEST, "Unix Makefiles", ""),
}


@pytest.mark.parametrize("setup", SETUPS)
def test_mixed_tree(setup, tmp_path):
    """One test, so that parallel workers do not each build the tree."""
    cmake, generator, clang = SETUPS[setup]
    system_tool("c++", "g++")
    if generator == "Unix Makefiles":
        system_tool("make", "make")
    options = {"cmake": cmake(), "generator": generator, "env": {"PTXTOOL_CLANG": clang}}
    tree = Tree(tmp_path / ODD_NAME, PROJECTS / "mixed", **options)
    launcher = tree.source / "env"
    launcher.symlink_to(system_tool("env", "coreutils"))
    variables = "-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_CUDA_COMPILER_LAUNCHER={launcher}"
    assert "Warning" not in tree.configure(*variables, "--no-warn-unused-cli")
    assert "warning" not in tree.build()

    check_each_image_has_its_own_values(tree)
    check_formats(tree)
    check_embedded_image(tree)
    assert tree.ctest() == {"host": "Passed", "device": "Passed"}
    check_compile_commands_show_plain_clang(tree, builtin=bool(clang))
    check_installed_targets(tree, Tree(tmp_path / "user", PROJECTS / "consumer", **options))
    check_rebuilds(tree)
    if tree.config:
        check_debug_configuration(tree)


def check_each_image_has_its_own_values(tree):
    fatbin = tree.output("kernels.fatbin")
    assert images(fatbin) == ["sm_80.cubin", "sm_80.ptx", "sm_90.cubin", "sm_90.ptx"]
    for name, ptx in ptx_by_architecture(fatbin).items():
        arch = int(name[3:]) * 10
        expected = {1000000 + arch, 2000000 + arch, 3000000 + arch, 4000004, 5000005, 6000006}
        assert set(map(int, re.findall(r"\b[1-6]000\d{3}\b", ptx))) == expected


def check_formats(tree):
    assert ".target sm_86" in tree.output("text-kernel.ptx").read_text()
    assert tree.output("binary.cubin").read_bytes().startswith(b"\x7fELF")
    post_build_copy = tree.binary / "copy-Release.bin"
    assert post_build_copy.read_bytes() == tree.output("kernels.fatbin").read_bytes()


def check_embedded_image(tree):
    run(tree.output("app"), tree.binary / "embedded")
    assert (tree.binary / "embedded").read_bytes() == tree.output("kernels.fatbin").read_bytes()


def check_compile_commands_show_plain_clang(tree, builtin):
    command = tree.compile_command("kernels.cu", "kernels")
    assert "--offload-arch=sm_80" in command
    assert "cmake-compile" not in command
    assert not builtin or command[0].endswith("/pyptx/bin/clang")
    assert any("GREETING=" in word for word in tree.compile_command("numbers.c", "numbers"))
    assert "-march=native" in tree.compile_command("shared.c", "app")


def check_installed_targets(tree, consumer):
    prefix = tree.source.parent / "prefix"
    tree.install(prefix, "--strip")
    size = tree.output("kernels.fatbin").stat().st_size
    consumer.configure(f"-DCMAKE_PREFIX_PATH={prefix}")
    consumer.build()
    assert run(consumer.output("app")).stdout == str(size)
    assert "1000807" in consumer.output("own.ptx").read_text()  # sm_89 gets the code for sm_80


def check_rebuilds(tree):
    assert not re.search("Building|Linking|Embedding", tree.build())

    tree.write("device/only_sm_90.h", "#undef __CUDA_ARCH__\n#define __CUDA_ARCH__ 999\n")
    compiled = re.findall(r"Building \S+ object .*/(\S+)\.o", tree.build("--target", "app"))
    assert sorted(compiled) == ["kernels_image.c", "numbers.c"]
    assert "1000999" in ptx_by_architecture(tree.output("kernels.fatbin"))["sm_90"]
    check_embedded_image(tree)

    tree.write("shared.c", "int shared(void) { return 5000055; }\n")
    tree.build("--target", "kernels")
    assert "5000055" in ptx_by_architecture(tree.output("kernels.fatbin"))["sm_80"]


def check_debug_configuration(tree):
    assert tree.ctest("-C", "Debug", "-R", "device") == {"device": "Not Run (Disabled)"}
    run(tree.cmake, "--build", tree.binary, "--config", "Debug", "--target", "text-kernel")
    assert ".target sm_86, debug" in (tree.binary / "Debug" / "text-kernel.ptx").read_text()
