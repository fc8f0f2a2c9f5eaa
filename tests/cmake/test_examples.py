"""The examples, built by the commands that the guides show."""

import re
import shutil

from cmake_support import EXAMPLES, Tree, images
from support import ROOT, ptxtool, run

from ptxtool.run import launch

FUNCTIONS = "atoi", "memcpy", "memset", "puts", "strcmp", "strlen"


def follow_guide(page, folder):
    shutil.copytree(EXAMPLES, folder / "examples")
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    done = run("sh", "-ec", "".join(re.findall(r"```sh\n(.*?)```", text, re.S)), cwd=folder)
    assert "warning" not in (done.stdout + done.stderr).lower()


def built(folder, source):
    tree = Tree(folder)
    tree.source = folder / "examples" / source
    tree.binary = folder / "build" / tree.source.name
    return tree


def test_saxpy_checks_its_kernels(tmp_path):
    follow_guide("cmake-guide.md", tmp_path)
    tree = built(tmp_path, "saxpy")
    assert (
        str(tree.output("kernels.fatbin").stat().st_size)
        in ptxtool("run", tree.output("saxpy")).stdout
    )

    source = (tree.source / "vecmath/vecmath.c").read_text()
    tree.write("vecmath/vecmath.c", source.replace("fmaf(a, x, y)", "fmaf(a, y, x)"))
    tree.build()
    assert tree.ctest("-L", "device", status=8) == dict.fromkeys(
        ["vecmath", "kernels", "host"], "Failed"
    )


def test_runtime_library_passes_its_tests_and_serves_another_project(tmp_path):
    follow_guide("cross-compiling.md", tmp_path)
    (archive,) = tmp_path.glob("build/prefix/lib*/libc.a")
    assert archive.read_bytes().startswith(b"!<arch>")
    assert archive.with_suffix(".bc").read_bytes().startswith(b"BC\xc0\xde")

    kernels = built(tmp_path, "runtime-library/consumer").output("kernels.fatbin")
    assert {"sm_75.cubin", "sm_90.cubin"} <= set(images(kernels))
    numbers = memoryview(bytearray(8)).cast("i")
    launch(kernels, "parse", b"12".ljust(16, b"\0") + b"-7".ljust(16, b"\0"), numbers, block=2)
    assert list(numbers) == [12, -7]

    library = built(tmp_path, "runtime-library/tinylibc")
    assert "device tests are disabled in Debug" in library.configure("-DCMAKE_BUILD_TYPE=Debug")
    library.build("--target", "strcmp_test")
    assert library.ctest() == dict.fromkeys(FUNCTIONS, "Not Run (Disabled)")
