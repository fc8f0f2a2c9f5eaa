"""A link among others: signals, the jobserver, a shared cache, a terminal."""

import json
import os
import pty
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
from support import SCRIPTS, run, system_tool


def command(workload, *arguments):
    return [SCRIPTS / "ptxtool", "link", *sorted(workload.folder.glob("*.o")), *arguments]


def working_in(folder):
    """The processes whose current folder is under this one, as workers' and ptxas's are."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            if os.readlink(link).startswith(str(folder)):
                found.append((link.parent / "comm").read_text().strip())
        except OSError:
            continue
    return found


def has_stopped(pid):
    """Or ended. One that waits for a stopped child to start can do neither."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] in "TZD"
    return True


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("alone", "01")
def test_an_interrupted_link_leaves_the_old_output_and_no_worker(project, workload, number, alone):
    output, scratch = project.write("k.fatbin", "old"), project.folder / "scratch"
    scratch.mkdir()
    link = subprocess.Popen(
        command(workload, "-o", output, "--no-cache", "--arch=all", "-j2"),
        env={**os.environ, "TMPDIR": str(scratch), "PTXTOOL_NO_HELPER": alone},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: "ptxas" in working_in(scratch))
    for child in Path(f"/proc/{link.pid}/task/{link.pid}/children").read_text().split():
        os.killpg(int(child), signal.SIGSTOP)  # so that none can pass by finishing on its own
        wait_until(lambda child=child: has_stopped(child))
    link.send_signal(number)
    assert link.communicate()[1] == b""
    assert link.returncode in (-number, 128 + number)
    wait_until(lambda: not working_in(scratch))
    assert output.read_text() == "old"
    if number == signal.SIGKILL:  # the next link tidies up
        assert list(scratch.iterdir()) or alone == "0"
        run(*command(workload, "-o", output), env={"TMPDIR": scratch})
    assert not list(scratch.iterdir())


def lanes(trace):
    return len({event["tid"] for event in json.loads(trace.read_text())["traceEvents"]} - {0})


@pytest.mark.parametrize("tokens", [b"", b"ab"])
def test_workers_wait_for_the_jobserver_and_return_its_tokens(project, workload, tokens):
    fifo, trace = project.folder / "jobs", project.folder / "trace.json"
    os.mkfifo(fifo)
    jobserver = os.open(fifo, os.O_RDWR | os.O_NONBLOCK)
    os.write(jobserver, tokens)
    arguments = ["-o", project.folder / "k.ptx", "-j8", "--no-cache", "--time-trace", trace]
    run(*command(workload, *arguments), env={"MAKEFLAGS": f"-j3 --jobserver-auth=fifo:{fifo}"})
    assert lanes(trace) == 1 + len(tokens)
    os.write(jobserver, b"!")
    assert sorted(os.read(jobserver, 9)) == sorted(tokens + b"!")
    os.close(jobserver)


def test_makes_own_jobserver(project, workload):
    link = " ".join(map(str, command(workload, "-o k.ptx -j8 --no-cache --time-trace")))
    project.write("Makefile", f"all:\n\t+{link}\n")
    assert not run(system_tool("make", "make"), "-j2", cwd=project.folder).stderr
    assert lanes(project.folder / "k.ptx.trace.json") == 2


def test_links_at_once_share_a_cache_that_keeps_to_its_limit(project, workload):
    cache = project.folder / "cache"
    env = {**os.environ, "PTXTOOL_CACHE_DIR": str(cache), "PTXTOOL_CACHE_SIZE": "400K"}
    outputs = [project.folder / f"{n}.ptx" for n in range(4)]
    links = [subprocess.Popen(command(workload, "-o", output), env=env) for output in outputs]
    assert [link.wait() for link in links] == [0] * 4
    assert len({output.read_bytes() for output in outputs}) == 1
    assert 0 < sum(entry.stat().st_size for entry in cache.glob("links/*/*")) <= 400 << 10


def test_a_cache_that_cannot_be_written_only_costs_time(project, workload):
    env = {"PTXTOOL_CACHE_DIR": project.write("a file", "") / "cache"}
    assert not run(*command(workload, "-o", project.folder / "k.ptx"), env=env).stderr
    assert ".entry k7" in (project.folder / "k.ptx").read_text()


def test_a_long_link_shows_progress_on_a_terminal(project, workload):
    terminal, link_side = pty.openpty()
    arguments = ["-o", project.folder / "k.fatbin", "--no-cache", "--arch=all"]
    with subprocess.Popen(command(workload, *arguments), stderr=link_side) as link:
        os.close(link_side)
        shown = os.read(terminal, 100)
        link.terminate()
    os.close(terminal)
    assert b"ptxtool: " in shown and b"/" in shown
