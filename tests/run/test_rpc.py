"""The remote procedure calls of LLVM's GPU libc, made by a client of our own."""

import sys
from functools import cache

import pytest
from run.kit import SOURCES
from support import NO_GPU, Project

VERSIONS = pytest.mark.parametrize("version", [19, 22])
# The second is the loader's code for a GPU, with the emulator as its driver.
LOADERS = {
    "cpu": ["--device=cpu"],
    "driver": ["--device=cpu", sys.executable, "-m", "ptxtool", "run", "--device=gpu"],
    "gpu": ["--device=gpu"],
}
EACH_LOADER = pytest.mark.parametrize(
    "loader", ["cpu", "driver", pytest.param("gpu", marks=NO_GPU)]
)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    @cache
    def build(version, *flags):
        project = Project(tmp_path_factory.mktemp("client"))
        source = (SOURCES / "rpc_client.c").read_text()
        built = project.compile("client.c", source, "--", f"-DVERSION={version}", *flags)
        return project.link("client.fatbin", built, "-nostdlib")

    return build


@VERSIONS
@EACH_LOADER
@pytest.mark.gpu_kit("host services")
def test_every_lane_prints_its_own_line(project, client, version, loader):
    shape = "--blocks-x", "3", "--threads-x", "64"
    lines = project.ptxtool("run", *LOADERS[loader], *shape, client(version), "print").stdout
    expected = [f"{each:3} {'x' * (99 - each % 32 * 3)} 0.5" for each in range(192)]
    assert sorted(lines.splitlines()) == expected


@VERSIONS
@EACH_LOADER
@pytest.mark.gpu_kit("host services", files={"input": b"some text"})
def test_files_and_memory(project, client, version, loader):
    project.write("input", "some text")
    assert project.ptxtool("run", *LOADERS[loader], client(version), "files").stderr == "some"
    assert [path.read_text() for path in project.folder.iterdir()] == ["some text"]
    assert (project.folder / "output").exists()


@EACH_LOADER
@pytest.mark.gpu_kit("host services")
def test_the_old_end_gets_the_status_and_exits_by_a_call(project, client, loader):
    endless = ["-DENDLESS"] * (loader != "driver")  # the stand-in would wait for the kernel
    project.ptxtool("run", *LOADERS[loader], client(19, *endless), "none", status=107, timeout=60)


@pytest.mark.parametrize(
    ("version", "call", "complaint"),
    [
        (19, "call", "asked to call a function on the host (HOST_CALL)"),
        (22, "system", "asked to run a command on the host (SYSTEM)"),
        (19, "unknown", "unknown opcode 0x77"),
        (22, "unknown", "unknown opcode 0x63000077"),
        (22, "handle", "the FILE 0x1230, which is not open"),
    ],
)
def test_refused_calls(project, client, version, call, complaint):
    assert complaint in project.ptxtool("run", client(version), call, status=1).stderr
    assert not list(project.folder.iterdir())


@VERSIONS
def test_an_unknown_layout(project, client, version):
    said = project.ptxtool("run", client(version, "-DLOCKS=130"), "print", status=1).stderr
    assert "a client of unknown layout, with 560 bytes" in said
