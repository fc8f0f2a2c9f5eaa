"""The helper process saves each command its start, and changes nothing else."""

import os
import shutil
import signal
import socket
import subprocess
import sysconfig
import tempfile
import time
import venv
from pathlib import Path

import pytest
from support import KERNEL, SCRIPTS, run

import ptxtool
from ptxtool.resident.identity import is_watched, peer_of
from ptxtool.support.files import DATA_ROOT

SOURCE = f"{KERNEL} void k(int *p) {{ int unused; *p = 7; }}"
ALONE = {"PTXTOOL_NO_HELPER": 1}
pytestmark = pytest.mark.usefixtures("sockets")


@pytest.fixture
def sockets(monkeypatch):
    if is_watched() and not os.environ.get("CI"):
        pytest.skip("needs a shell outside any sandbox or tracer")
    monkeypatch.delenv("PTXTOOL_NO_HELPER", raising=False)
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        yield Path(folder, f"ptxtool-helpers-{os.getuid()}")


def soon(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    state = Path(f"/proc/{pid}/stat")
    try:
        return state.read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def script(project, name, body):
    project.write(name, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return project.folder / name


def helper_of_a_link(project, *before, env=None):
    """The process that leads the session in which ptxas ran."""
    launcher = script(
        project, "launcher", f'cut -d" " -f6 /proc/$$/stat >"{project.folder}/session"\nexec "$@"'
    )
    project.write("k.ll", "define ptx_kernel void @k() { ret void }")
    link = "link", "k.ll", "-o", "k.cubin", "--no-cache", f"--ptxas-launcher={launcher}"
    run(*before, SCRIPTS / "ptxtool", *link, cwd=project.folder, env=env)
    session = int((project.folder / "session").read_text())
    return None if session == os.getsid(0) else session


def test_one_helper_serves_all_and_ends_with_its_socket(project, sockets):
    assert helper_of_a_link(project, env=ALONE) is None and not sockets.exists()
    commands = [[SCRIPTS / "ptxtool", "link", "--help"]] * 4
    started = [subprocess.Popen(each, stdout=subprocess.PIPE) for each in commands]
    assert all(b"usage" in each.communicate(timeout=60)[0] for each in started)
    helper = helper_of_a_link(project)
    assert helper and helper == helper_of_a_link(project, env={"ANOTHER": "variable"})
    assert len(list(sockets.iterdir())) == 1 and sockets.stat().st_mode & 0o777 == 0o700
    shutil.rmtree(sockets)
    soon(lambda: not is_running(helper))


def test_results_messages_and_statuses_are_the_same(project):
    project.write("é k.c", SOURCE)
    commands = [
        ("compile", "é k.c", "-o", "k.o", "--", "-Wall"),
        ("link", "k.o", "-o", "/dev/stdout", "--format=ptx", "--no-cache"),
        ("link", "missing.o", "-o", "k.ptx"),
        ("link", "--no-such-option"),
    ]
    outcomes = [
        [
            (done.returncode, done.stdout, done.stderr)
            for done in (project.ptxtool(*each, env=env, status=None) for each in commands)
        ]
        for env in (ALONE, {})
    ]
    assert outcomes[0] == outcomes[1] and [each[0] for each in outcomes[0]] == [0, 0, 1, 2]
    assert "unused" in outcomes[0][0][2] and ".entry k" in outcomes[0][1][1]


def test_a_command_has_its_callers_variables_and_files_and_no_earlier_ones(project):
    built = project.compile("k.c", SOURCE)
    refused = project.ptxtool(
        "link", built, "-o", "k.ptx", env={"PTXTOOL_CUDA_PATH": "no"}, status=1
    )
    assert "PTXTOOL_CUDA_PATH" in refused.stderr
    link = f"ptxtool link /dev/fd/5 -o /dev/fd/77 --format=ptx 5<{built} 77>>out"
    project.write("out", "before\n")
    run("bash", "-c", link, cwd=project.folder)
    text = (project.folder / "out").read_text()
    assert text.startswith("before\n") and ".entry k" in text


@pytest.mark.parametrize("setting", ["umask 077", "ulimit -n 300", "export LC_ALL=C"])
def test_what_cannot_be_handed_over_gets_another_helper(project, setting):
    usual = helper_of_a_link(project)
    assert helper_of_a_link(project, "bash", "-c", f'{setting}; "$@"', "-") not in (usual, None)


def test_a_sandbox_keeps_its_work(project):
    assert helper_of_a_link(project, "setpriv", "--no-new-privs") is None


def test_a_folder_that_is_open_to_others_is_not_used(project, sockets):
    sockets.mkdir()
    sockets.chmod(0o777)
    assert helper_of_a_link(project) is None and not list(sockets.iterdir())


def test_a_dead_helper_is_replaced_and_a_garbled_request_is_ignored(project, sockets):
    os.kill(first := helper_of_a_link(project), signal.SIGKILL)
    soon(lambda: not is_running(first))
    second = helper_of_a_link(project)
    assert second not in (first, None)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(next(sockets.iterdir())))
        assert peer_of(connection)[1] == os.getuid()
        connection.sendall(b"junk")
        assert connection.recv(1) == b""
    assert helper_of_a_link(project) == second


def test_a_helper_never_runs_code_that_has_since_changed(project):
    venv.create(project.folder / "venv")
    (site,) = project.folder.glob("venv/lib/*/site-packages")
    shutil.copytree(Path(ptxtool.__file__).parent, site / "ptxtool")
    shutil.copytree(DATA_ROOT / "toolchains", site / "toolchains")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    python = project.folder / "venv/bin/python"
    first = helper_of_a_link(project, python)
    (site / "ptxtool/ir/llvm.py").touch()
    assert first and helper_of_a_link(project, python) is None
    assert helper_of_a_link(project, python) not in (first, None)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_the_caller_stops_the_compiler(project, number):
    waits = 'case "$*" in *--version*) echo clang version 22.1.0;; *) echo $$ >pid; exec sleep 99;; esac'
    env = os.environ | {"PTXTOOL_CLANG": str(script(project, "clang", waits))}
    project.write("k.c", SOURCE)
    caller = subprocess.Popen(
        [SCRIPTS / "ptxtool", "compile", "k.c", "-o", "k.o"],
        cwd=project.folder,
        env=env,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    pid = project.folder / "pid"
    soon(lambda: pid.exists() and pid.read_text())
    compiler = int(pid.read_text())
    assert os.getsid(compiler) != os.getsid(0)
    caller.send_signal(number)
    assert caller.wait(30) in (128 + number, -signal.SIGKILL)
    soon(lambda: not is_running(compiler))
