"""The programs in programs/ print what they print with the host's compiler and libraries."""

import shutil
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
TOLERANCE = {"float": 2e-6, "double": 4e-15}


def outputs(project, name, build_type):
    """Ours and the host's, as lines. Builtins are off so that each call reaches the library."""
    shutil.copy(PROGRAMS / "check.h", project.folder)
    source = (PROGRAMS / name).read_text()
    program = project.program(name, source, "-w", "-fno-builtin", build_type=build_type)
    standard = ["-std=c++17"] if name.endswith(".cpp") else []
    expected = project.host_output(name, "-fno-builtin", *standard)
    assert expected
    return project.ptxtool("run", program).stdout.splitlines(), expected.splitlines()


@pytest.mark.parametrize(
    ("name", "build_type"),
    [
        *((f"{name}.c", "Release") for name in ("printf", "parsing", "strings", "stdlib", "posix")),
        *((f"{name}.cpp", "Release") for name in ("language", "containers", "iostream")),
        *((name, "Release") for name in ("files.c", "filesystem.cpp", "thread_local.cpp")),
        ("thread_local.cpp", "Debug"),
        ("printf.c", "Debug"),
        ("language.cpp", "Debug"),
    ],
)
@pytest.mark.gpu_kit("library")
def test_same_output(project, name, build_type):
    ours, hosts = outputs(project, name, build_type)
    assert ours == hosts


@pytest.mark.gpu_kit("library", tolerance=2e-6)
def test_mathematics_is_close(project):
    for ours, hosts in zip(*outputs(project, "math.c", "Release"), strict=True):
        precision, name, *values = ours.replace("infinite", "inf").split()
        expected = [float(word) for word in hosts.replace("infinite", "inf").split()[2:]]
        close = pytest.approx(expected, rel=TOLERANCE[precision], abs=0, nan_ok=True)
        assert [float(word) for word in values] == close, f"{precision} {name}"
