"""Each way to install the package gives a PyPTX that CMake finds with no hints.

The dependencies are a gigabyte, so new environments borrow them from the one that runs the tests.
"""

import shutil
import sys
import sysconfig
import tomllib
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest
from cmake_support import EXAMPLES, Tree, images
from packaging.requirements import Requirement
from support import KERNEL, ROOT, run, system_tool

from ptxtool import __version__

SITE_PACKAGES = sysconfig.get_path("purelib")
PIP = sys.executable, "-m", "pip", "--quiet"
OFFLINE = "--no-index", "--no-deps", "--no-build-isolation"


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository of the working tree, which may itself be none, or hold uncommitted work."""
    folder = tmp_path_factory.mktemp("checkout")
    leave = shutil.ignore_patterns(".git", ".venv", "build", "__pycache__", ".*_cache")
    for name in "cmake", "toolchains", "ptxtool":
        shutil.copytree(ROOT / name, folder / name, ignore=leave)
    for path in ROOT.iterdir():
        if path.is_file() and path.name != ".git":
            shutil.copy(path, folder)
    git = system_tool("git", "git"), "-c", "user.name=test", "-c", "user.email=test@example.com"
    for command in ["init"], ["add", "."], ["commit", "-m", "test"]:
        run(*git, *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    run(*PIP, "wheel", *OFFLINE, "-w", folder, checkout)
    (built,) = folder.iterdir()
    return built


class Environment:
    """A new virtual environment on a machine that has a host C compiler and no other."""

    def __init__(self, folder, *requirement):
        self.prefix, self.system = folder / "the user's env é", folder / "system"
        self.python, self.ptxtool = self.prefix / "bin/python", self.prefix / "bin/ptxtool"
        run(sys.executable, "-m", "venv", "--without-pip", self.prefix)
        (site_packages,) = self.prefix.glob("lib/python*/site-packages")
        (site_packages / "borrowed.pth").write_text(SITE_PACKAGES)
        self.install(*requirement)

        self.system.mkdir()
        for name in "cmake", "ctest", "ninja", "cc", "as", "ld":
            (self.system / name).symlink_to(shutil.which(name))
        self.activated = {"PATH": f"{self.prefix / 'bin'}:{self.system}"}

    def install(self, *requirement):
        run(self.python, "-m", "pip", "install", "--ignore-installed", *OFFLINE, *requirement)


def cached(binary, name):
    lines = (binary / "CMakeCache.txt").read_text(encoding="utf-8").splitlines()
    return next(line.partition("=")[2] for line in lines if line.startswith(f"{name}:"))


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_example_builds_outside_the_checkout(origin, wheel, checkout, tmp_path):
    environment = Environment(tmp_path, wheel if origin == "wheel" else f"git+{checkout.as_uri()}")
    tree = Tree(tmp_path, EXAMPLES / "saxpy", env=environment.activated)
    assert "(builtin)" in tree.configure()
    assert cached(tree.binary, "PyPTX_EXECUTABLE") == str(environment.ptxtool)
    tree.build()
    assert str(ROOT / "ptxtool") not in (tree.binary / "build.ninja").read_text(encoding="utf-8")
    assert {"sm_80.cubin", "sm_90.cubin"} <= set(images(tree.output("kernels.fatbin")))
    assert set(tree.ctest().values()) == {"Passed"}


@pytest.mark.parametrize("origin", ["wheel", "editable"])
def test_config_paths_work_without_activation(origin, wheel, checkout, tmp_path):
    environment = Environment(tmp_path, *([wheel] if origin == "wheel" else ["-e", checkout]))

    def configured(name, option, template):
        tree = Tree(tmp_path / name, env={"PATH": environment.system})
        tree.write("k.c", f"{KERNEL} void k(void) {{}}")
        tree.lists(f"find_package(PyPTX {__version__} REQUIRED)\npyptx_add_library(k k.c)", "C")
        tree.configure(template.format(run(environment.ptxtool, "config", option).stdout[:-1]))
        tree.build()
        return cached(tree.binary, "PyPTX_EXECUTABLE")

    assert configured("host", "--cmake-dir", "-DPyPTX_DIR={}") == str(environment.ptxtool)
    assert configured("cross", "--toolchain-file", "--toolchain={}") == str(environment.ptxtool)


def test_wheel_serves_every_platform_and_holds_all_data(wheel, checkout):
    assert wheel.name == f"ptxtool-{__version__}-py3-none-any.whl"
    held = set(zipfile.ZipFile(wheel).namelist())
    for name in run(
        "git", "ls-files", "ptxtool", "cmake", "toolchains", cwd=checkout
    ).stdout.split():
        assert name in held or f"ptxtool/data/{name}" in held


def borrowing_wheel(folder, name, site_packages):
    """A wheel that gives pip's isolated environment the copy of a package that is already here."""
    stem = f"{name.replace('-', '_')}-{version(name)}"
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as archive:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version(name)}\n"
        archive.writestr(f"{stem}.pth", f"import sys; sys.path.insert(0, {str(site_packages)!r})")
        archive.writestr(f"{stem}.dist-info/METADATA", metadata)
        archive.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{stem}.dist-info/RECORD", "")


def test_python_package_builds_in_isolation_and_tests_its_kernel(wheel, tmp_path):
    index = tmp_path / "index"
    index.mkdir()
    shutil.copy(wheel, index)
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    others = tmp_path / "all but ptxtool"
    others.mkdir()
    for package in Path(SITE_PACKAGES).iterdir():
        if "ptxtool" not in package.name:
            (others / package.name).symlink_to(package)
    for requirement in *needs, "scikit-build-core":
        borrowing_wheel(index, Requirement(requirement).name, others)

    source = shutil.copytree(EXAMPLES / "python-package", tmp_path / "source")
    only_index = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": index}
    keep_build = f"--config-settings=build-dir={tmp_path / 'build'}"
    # Not from the tests' own environment: pip cannot hide an editable install's import hook.
    pip = Environment(tmp_path / "builder", wheel).python, *PIP[1:]
    run(*pip, "wheel", "--no-deps", keep_build, "-w", tmp_path, source, env=only_index)
    assert "pip-build-env" in cached(tmp_path / "build", "PyPTX_EXECUTABLE")

    built = tmp_path / "gpu_stats-1.0-py3-none-any.whl"
    assert "gpu_stats/kernels.fatbin" in zipfile.ZipFile(built).namelist()
    environment = Environment(tmp_path, wheel, built)
    assert "1 passed" in run(environment.python, "-m", "pytest", "tests", cwd=source).stdout
