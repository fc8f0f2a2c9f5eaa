"""Test frameworks, as Debian packages them, in device programs."""

from pathlib import Path

import pytest
from cmake_support import PROJECTS, Tree, toolchain
from gpu_kit import recorder
from support import ptxtool, system_file


@pytest.mark.gpu_kit("library", ignoring=r"\d+ ms")
def test_googletest_and_doctest(tmp_path):
    system_file(Path("/usr/src/googletest"), "libgtest-dev")
    system_file(Path("/usr/include/doctest"), "doctest-dev")
    tree = Tree(tmp_path, PROJECTS / "frameworks")
    tree.configure(*toolchain(), "-DCMAKE_CXX_FLAGS=-fno-exceptions -DGTEST_HAS_EXCEPTIONS=0")
    tree.build()
    results = {"passes": "Passed", "fails": "Failed"}
    assert tree.ctest(status=8) == {
        f"{framework}.{name}": result
        for framework in ("gtest", "doctest")
        for name, result in results.items()
    }
    assert "1 test." in ptxtool("run", tree.output("with_gtest"), "--gtest_filter=*.passes").stdout
    report = tmp_path / "report.xml"
    with recorder.paused():
        said = ptxtool("run", tree.output("with_gtest"), f"--gtest_output=xml:{report}", status=1)
        checked = ptxtool("run", tree.output("with_doctest"), status=1)
    assert "Which is: { 7, 7 }" in said.stdout
    assert 'tests="2" failures="1"' in report.read_text()
    assert "CHECK( aa == a )" in checked.stdout
