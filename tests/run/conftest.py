import pytest

from ptxtool.run.emulator import jit


@pytest.fixture(params=["quick", "hot"])
def tier(request, monkeypatch):
    """Runs a test on quickly compiled code, and again on optimised code."""
    if request.param == "hot":
        monkeypatch.setattr(jit, "_HOT_AFTER", 0)
        monkeypatch.setattr(jit, "_HOT_AFTER_EACH", 0)
