import os
import re
import tempfile

import pytest
from support import ROOT, SCRIPTS, Project, free_port, run, system_tool

pytest_plugins = ["gpu_kit.plugin"]
pytest.register_assert_rewrite("nvcc_support")

os.environ["PATH"] = f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"
# Tests stay out of the user's cache, and share one so that the device libraries are built once.
os.environ["PTXTOOL_CACHE_DIR"] = str(ROOT / "build" / "test-cache")
os.environ["XDG_DATA_HOME"] = str(ROOT / "build" / "test-data")


@pytest.fixture(scope="session", autouse=True)
def own_helpers():
    """They end when their folder goes."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_RUNTIME_DIR"] = folder
        yield


@pytest.fixture
def without_a_gpu(monkeypatch):
    """For the commands that a test starts."""
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def sccache(tmp_path):
    """The environment of a server that is the test's own."""
    version = run(system_tool("sccache", "sccache 0.9 or newer"), "--version").stdout
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < (0, 9):
        system_tool("sccache 0.9 or newer", "it from conda-forge")
    env = {"SCCACHE_DIR": tmp_path / "sccache", "SCCACHE_SERVER_PORT": free_port()}
    env["SCCACHE_CONF"] = tmp_path / "none.toml"
    run("sccache", "--start-server", env=env)
    yield env
    run("sccache", "--stop-server", env=env)
