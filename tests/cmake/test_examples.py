from cmake_support import EXAMPLES, ODD_NAME, Tree, images, toolchain
from support import run

from ptxtool.run import launch

FUNCTIONS = "atoi", "memcpy", "memset", "puts", "strcmp", "strlen"


def test_saxpy_checks_its_kernels_without_a_gpu(tmp_path):
    tree = Tree(tmp_path, EXAMPLES / "saxpy")
    tree.configure("-DPyPTX_TEST_DEVICE=cpu")
    tree.build()
    assert tree.ctest() == dict.fromkeys(("vecmath", "kernels", "host"), "Passed")
    assert str(tree.output("kernels.fatbin").stat().st_size) in run(tree.output("saxpy")).stdout

    source = (tree.source / "vecmath/vecmath.c").read_text()
    tree.write("vecmath/vecmath.c", source.replace("fmaf(a, x, y)", "fmaf(a, y, x)"))
    tree.build()
    assert tree.ctest("-L", "device", status=8) == {"vecmath": "Failed", "kernels": "Failed"}


def test_runtime_library_passes_its_tests_and_serves_another_project(tmp_path):
    library = Tree(tmp_path, EXAMPLES / "runtime-library/tinylibc")
    library.configure(*toolchain(), "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_INSTALL_LIBDIR=lib")
    assert "warning" not in library.build()
    assert library.ctest() == dict.fromkeys(FUNCTIONS, "Passed")
    prefix = tmp_path / ODD_NAME
    library.install(prefix)
    assert (prefix / "lib/libc.a").read_bytes().startswith(b"!<arch>")
    assert (prefix / "lib/libc.bc").read_bytes().startswith(b"BC\xc0\xde")

    consumer = Tree(tmp_path / "user", EXAMPLES / "runtime-library/consumer")
    consumer.configure(f"-DCMAKE_PREFIX_PATH={prefix}")
    consumer.build()
    assert consumer.ctest() == {"add": "Passed"}
    kernels = consumer.output("kernels.fatbin")
    assert {"sm_75.cubin", "sm_90.cubin"} <= set(images(kernels))
    numbers = memoryview(bytearray(8)).cast("i")
    launch(kernels, "parse", b"12".ljust(16, b"\0") + b"-7".ljust(16, b"\0"), numbers, block=2)
    assert list(numbers) == [12, -7]

    assert "device tests are disabled in Debug" in library.configure("-DCMAKE_BUILD_TYPE=Debug")
    library.build("--target", "strcmp_test")
    assert library.ctest() == dict.fromkeys(FUNCTIONS, "Not Run (Disabled)")
