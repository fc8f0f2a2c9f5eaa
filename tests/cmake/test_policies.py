"""Build types, and when device tests run."""

import pytest
from cmake_support import Tree, oldest_cmake
from support import CUDA12, KERNEL

from ptxtool.target.gpus import installed_architectures

TESTS = """
enable_testing()
pyptx_add_executable(program program.c)
pyptx_add_test(NAME passes COMMAND program)
pyptx_add_test(NAME fails COMMAND program with arguments)
add_test(NAME host COMMAND ${CMAKE_COMMAND} -E true)
"""
RUN = {"passes": "Passed", "fails": "Failed", "host": "Passed"}
DISABLED = {"passes": "Not Run (Disabled)", "fails": "Not Run (Disabled)", "host": "Passed"}


@pytest.fixture
def tests(tree):
    tree.write("program.c", "int main(int argc, char **argv) { return argc - 1; }")
    tree.lists(TESTS)
    return tree


def test_debug_disables_device_tests_until_they_are_turned_on(tests):
    output = tests.configure("-DCMAKE_BUILD_TYPE=debug")
    assert output.count("device tests are disabled in debug") == 1
    tests.build()
    assert tests.ctest() == DISABLED

    assert "disabled" not in tests.configure("-DPyPTX_DEVICE_TESTS=ON")
    assert tests.ctest(status=8) == RUN


def test_editing_the_policy_file_reconfigures(tests):
    policy = tests.write("my policy.yaml", "Debug: {device_tests: true}")
    tests.configure("-DCMAKE_BUILD_TYPE=Debug", f"-DPyPTX_POLICY_FILE={policy}")
    tests.build()
    assert tests.ctest(status=8) == RUN

    tests.write("my policy.yaml", "Debug: {optimization: O1, debug_info: lines}")
    tests.build()
    assert tests.ctest() == DISABLED
    assert "-O1" in tests.compile_command("program.c", "program")


def test_off_disables_them_in_a_build_with_no_type(tests):
    assert "PyPTX_DEVICE_TESTS is OFF" in tests.configure("-DPyPTX_DEVICE_TESTS=OFF")
    assert tests.ctest() == DISABLED
    assert "-O3" in tests.compile_command("program.c", "program")


def test_asking_for_a_gpu_skips_where_there_is_none(tests):
    tests.configure("-DPyPTX_TEST_DEVICE=GPU")
    tests.build()
    expected = "Passed" if installed_architectures() else "Skipped"
    assert tests.ctest("-L", "device", "-R", "passes") == {"passes": expected}


def test_build_type_of_the_users_own(tmp_path):
    tree = Tree(tmp_path, cmake=oldest_cmake())
    tree.write("k.c", f"{KERNEL} void k(int *out) {{ *out = 1; }}")
    tree.write("policy.yaml", "Bare: {optimization: O1, debug_info: none}")
    tree.lists("set(PyPTX_POLICY_FILE policy.yaml)\npyptx_add_module(k k.c FORMAT ptx)")
    tree.configure("-DCMAKE_BUILD_TYPE=Bare")
    tree.build()
    assert ".loc" not in tree.output("k.ptx").read_text()

    tree.write("policy.yaml", "Bare: {optimization: O1, debug_info: lines}")  # the same compile
    tree.build()
    assert ".loc" in tree.output("k.ptx").read_text()


def test_tools_from_the_environment_are_remembered(tmp_path):
    tree = Tree(tmp_path, env={"PTXTOOL_CLANG": "builtin", "PTXTOOL_CUDA_PATH": CUDA12})
    tree.write("k.c", f"{KERNEL} void k(int *out) {{ *out = 1; }}")
    tree.lists("pyptx_add_module(k k.c FORMAT cubin ARCHITECTURES 70)")
    tree.configure()
    tree.env = {}
    assert "(builtin), CUDA 12" in tree.configure()
    tree.build()
    assert b"sm_70" in tree.output("k.cubin").read_bytes()


def test_a_test_can_do_without_the_race_check(tree):
    tree.write(
        "racy.c", "int count;\nint main(int argc, char **argv) { return ++count * (argc - 1); }"
    )
    tree.lists("""
enable_testing()
pyptx_add_executable(racy racy.c)
pyptx_add_test(NAME checked COMMAND racy THREADS 2)
pyptx_add_test(NAME unchecked COMMAND racy NO_RACE_CHECK THREADS 2)
""")
    tree.configure("-DCMAKE_BUILD_TYPE=Release", "-DPyPTX_TEST_DEVICE=cpu")
    tree.build()
    assert tree.ctest(status=8) == {"checked": "Failed", "unchecked": "Passed"}
