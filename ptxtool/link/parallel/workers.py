"""Run each task in a process of its own.

LLVM ends the process on an error, and keeps global state. A forked process for each task contains
the first, and makes a result independent of what ran before it.
"""

import ctypes
import os
import pickle
import re
import resource
import select
import signal
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, Self, TypeVar

from ptxtool.errors import InternalError, ToolError
from ptxtool.link.parallel import timeline
from ptxtool.link.parallel.slots import Release, Slots, core_count

Task = TypeVar("Task")
Result = TypeVar("Result")
LOG = "stderr.txt"  # in a worker's folder: all that it has printed
_RETRY_SECONDS = 0.05
_PR_SET_PDEATHSIG = 1


class Crash(NamedTuple):
    status: int  # negative for a signal
    log: str

    @property
    def is_our_bug(self) -> bool:
        return self.status == InternalError.status

    @property
    def last_words(self) -> str:
        lines = [line for line in self.log.splitlines() if line.strip(" ^")]
        if "Broken module found" in self.log:  # the verifier has said why, first
            return lines[0][:200]
        fatal = [line for line in lines if re.search("LLVM ERROR|Assertion|UNREACHABLE", line)]
        return (fatal or lines)[-1][:300] if lines else f"LLVM died with status {self.status}"


class _Running(NamedTuple):
    pid: int
    position: int
    folder: Path
    lane: int
    chunks: list[bytes]


class Workers:
    def __init__(self, limit: int | None) -> None:
        self.limit = limit or core_count()
        self.timeline = timeline.Timeline()
        self._slots = Slots(limited_by_user=limit is not None)
        self._held: list[Release] = []
        self._running: dict[int, _Running] = {}  # by the pipe that its result comes through
        self._started = 0

    def __enter__(self) -> Self:
        self._scratch = tempfile.TemporaryDirectory(prefix="ptxtool-", ignore_cleanup_errors=True)
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._running.values():
            os.killpg(worker.pid, signal.SIGKILL)
            os.waitpid(worker.pid, 0)
        self._running.clear()
        self._release_spare_slots()
        self.timeline.end_progress()
        self._scratch.cleanup()

    def map(
        self,
        stage: str,
        function: Callable[[Task], Result],
        tasks: Sequence[Task],
        on_result: Callable[[int, Result], None] | None = None,
    ) -> list[Result | Crash]:
        """A task runs in an empty folder. A ToolError that it raises is raised here."""
        results: dict[int, Result | Crash] = {}
        while len(results) < len(tasks):
            while (index := len(results) + len(self._running)) < len(tasks) and self._may_start():
                self._start(stage, function, tasks[index], index)
            self._release_spare_slots()
            waiting = index < len(tasks) and len(self._running) < self.limit
            poll = select.poll()
            for pipe in self._running:
                poll.register(pipe)
            for pipe, _ in poll.poll(_RETRY_SECONDS * 1000 if waiting else None):
                worker = self._running[pipe]
                worker.chunks.append(os.read(pipe, 1 << 20))
                if not worker.chunks[-1]:
                    result = results[worker.position] = self._finish(pipe)
                    if on_result and not isinstance(result, Crash):
                        on_result(worker.position, result)
                    self.timeline.progress(stage, len(results), len(tasks))
        self._release_spare_slots()
        self.timeline.end_progress()
        return [results[index] for index in range(len(tasks))]

    def _may_start(self) -> bool:
        if len(self._running) >= self.limit:
            return False
        if len(self._running) > len(self._held) and (slot := self._slots.take()):
            self._held.append(slot)
        return len(self._running) <= len(self._held)

    def _release_spare_slots(self) -> None:
        while self._held and len(self._held) >= len(self._running):
            self._held.pop()()

    def _start(self, stage: str, function: Callable[[Any], Any], task: object, index: int) -> None:
        self._started += 1
        folder = Path(self._scratch.name, str(self._started))
        folder.mkdir()
        busy = {worker.lane for worker in self._running.values()}
        lane = min(set(range(1, len(busy) + 2)) - busy)
        reading, writing = os.pipe()
        link = os.getpid()
        sys.stderr.flush()
        if (pid := os.fork()) == 0:
            _work(stage, lambda: function(task), folder, writing, link)
        os.setpgid(pid, pid)  # so that one signal stops the programs that it starts, too
        os.close(writing)
        self._running[reading] = _Running(pid, index, folder, lane, [])

    def _finish(self, pipe: int) -> Any:
        worker = self._running.pop(pipe)
        os.close(pipe)
        status = os.waitstatus_to_exitcode(os.waitpid(worker.pid, 0)[1])
        if status or not worker.chunks[0]:
            if status == -signal.SIGKILL:
                raise InternalError("a worker was killed; if memory ran out, link with a lower -j")
            return Crash(status, (worker.folder / LOG).read_text(errors="replace"))
        result, spans = pickle.loads(b"".join(worker.chunks))
        self.timeline.spans += [span._replace(lane=worker.lane) for span in spans]
        if isinstance(result, ToolError | OSError):
            raise result
        return result


def _die_with(link: int) -> None:
    """Even if it is killed outright, and we are deep inside LLVM."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
    if os.getppid() != link:
        os._exit(1)


def _work(stage: str, task: Callable[[], object], folder: Path, pipe: int, link: int) -> NoReturn:
    status = 1
    try:
        _die_with(link)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        os.chdir(folder)
        log = os.open(LOG, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        os.dup2(log, 1)
        os.dup2(log, 2)
        with timeline.in_worker.span(stage):
            try:
                result = task()
            except (ToolError, OSError) as error:
                result = error
        with open(pipe, "wb") as results:
            pickle.dump((result, timeline.in_worker.spans), results)
        status = 0
    except Exception:
        import traceback

        status = InternalError.status
        os.write(2, traceback.format_exc().encode(errors="replace"))
    finally:
        os._exit(status)
