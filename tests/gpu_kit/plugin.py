"""pytest's side of the kit: `--gpu-kit DIR` records the marked tests there."""

from pathlib import Path

import pytest
from gpu_kit import pack, recorder
from gpu_kit.shipped.store import Store
from support import SCRIPTS, run


def pytest_addoption(parser):
    parser.addoption("--gpu-kit", metavar="DIR", type=Path, help="record a GPU kit in this folder")
    purpose = "a device program of your own for the kit, such as a test of LLVM's libc"
    parser.addoption("--gpu-kit-program", action="append", default=[], type=Path, help=purpose)


def pytest_configure(config):
    mark = (
        "gpu_kit(area, tolerance=0, files={}, ignoring=''): the GPU kit repeats what this test runs"
    )
    config.addinivalue_line("markers", mark)
    if folder := _folder_of_the_leader(config):
        try:
            pack.start(folder)
        except ValueError as error:
            raise pytest.UsageError(error) from None
        for program in config.getoption("gpu_kit_program"):
            own = recorder.Recorder(
                Store(folder), program.name, "your own", ignoring=r"\d+ [nmu]?s"
            )
            words = ["--device=cpu", str(program)]
            own.program(words, run(SCRIPTS / "ptxtool", "run", *words))


@pytest.fixture(autouse=True)
def _record(request, monkeypatch):
    folder, mark = request.config.getoption("gpu_kit"), request.node.get_closest_marker("gpu_kit")
    if not (folder and mark):
        yield
        return
    test = request.node.nodeid
    area = "Debug" if "debug" in test.partition("[")[2].lower() else mark.args[0]
    own = recorder.Recorder(Store(folder.absolute()), test, area, **mark.kwargs)
    own.watch_modules(monkeypatch)
    monkeypatch.setattr(recorder, "active", own)
    yield
    own.finish()


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session):
    if folder := _folder_of_the_leader(session.config):
        say = session.config.get_terminal_writer().line
        say(f"\nGPU kit: {folder}, {pack.size(folder) / 1e6:.0f} MB")
        for shortcoming in pack.shortcomings(folder):
            say(f"GPU kit: {shortcoming}", red=True)
            session.exitstatus = pytest.ExitCode.TESTS_FAILED


def _folder_of_the_leader(config):
    return None if hasattr(config, "workerinput") else config.getoption("gpu_kit")
