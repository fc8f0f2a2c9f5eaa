import pytest
from run.kit import SOURCES
from support import CUDA, run

from ptxtool.emulator import jit


@pytest.fixture(params=["quick", "hot"])
def tier(request, monkeypatch):
    """Runs a test on quickly compiled code, and again on optimised code."""
    if request.param == "hot":
        monkeypatch.setattr(jit, "_HOT_AFTER", 0)
        monkeypatch.setattr(jit, "_HOT_AFTER_EACH", 0)


@pytest.fixture(scope="session")
def driver(tmp_path_factory):
    """An environment in which the stand-in is the driver."""
    folder = tmp_path_factory.mktemp("driver")
    flags = ["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", f"-I{CUDA / 'include'}"]
    run("cc", *flags, SOURCES / "stand_in_driver.c", "-o", folder / "libcuda.so.1")
    return {"LD_LIBRARY_PATH": str(folder), "TMPDIR": str(folder)}
