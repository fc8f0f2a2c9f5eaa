"""Test frameworks, as Debian packages them, in device programs."""

from pathlib import Path

from cmake_support import PROJECTS, Tree, toolchain
from support import ptxtool, system_file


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
    report = tmp_path / "report.xml"
    said = ptxtool("run", tree.output("with_gtest"), f"--gtest_output=xml:{report}", status=1)
    assert "Which is: { 7, 7 }" in said.stdout
    assert 'tests="2" failures="1"' in report.read_text()
    assert "CHECK( aa == a )" in ptxtool("run", tree.output("with_doctest"), status=1).stdout
