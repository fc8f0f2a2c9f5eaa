import os

import pytest
from support import ROOT, SCRIPTS, Project

pytest_plugins = ["gpu_kit.plugin"]

os.environ["PATH"] = f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"
# Tests stay out of the user's cache, and share one so that the device libraries are built once.
os.environ["PTXTOOL_CACHE_DIR"] = str(ROOT / "build" / "test-cache")


@pytest.fixture
def without_a_gpu(monkeypatch):
    """For the commands that a test starts."""
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
