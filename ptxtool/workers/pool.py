"""Run tasks in forked processes, because LLVM ends the process when it meets an error.

A worker has all the tasks from the fork, and is told by number which to do next. It serves one
`map` only, so options that a task gives LLVM do not outlive their stage.
"""

import ctypes
import os
import pickle
import re
import resource
import select
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, Self
lazy import traceback

from ptxtool.support.errors import InternalError, ToolError
from ptxtool.support.scratch import scratch_folder
from ptxtool.workers import timeline
from ptxtool.workers.slots import Release, Slots, core_count

_LOG = "stderr.txt"
_RESULT = "result.pickle"
_RETRY_SECONDS = 0.05
_PR_SET_PDEATHSIG = 1
_BY_ERRNO = 100  # added to one, for an exit status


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


class _Worker(NamedTuple):
    pid: int
    orders: int  # a pipe for the numbers of tasks
    reports: int  # a pipe with a byte for each that is done
    lane: int

    def stop(self) -> None:
        os.killpg(self.pid, signal.SIGKILL)
        os.close(self.orders)
        os.close(self.reports)

    def wait(self) -> int:
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


class Workers:
    def __init__(self, limit: int | None) -> None:
        self.limit = limit or core_count()
        self.timeline = timeline.Timeline()
        self._slots = Slots(limited_by_user=limit is not None)
        self._held: list[Release] = []
        self._busy: dict[_Worker, int] = {}  # with the number of its task
        self._stopped: list[_Worker] = []  # each takes a while to give its memory back

    def __enter__(self) -> Self:
        self._stack = ExitStack()
        self._scratch = self._stack.enter_context(scratch_folder())
        return self

    def __exit__(self, *failure: Any) -> None:
        while self._busy:
            self._stop(next(iter(self._busy)))
        while self._stopped:
            self._stopped.pop().wait()
        self._release_spare_slots()
        self.timeline.end_progress()
        self._stack.__exit__(*failure)

    def map[Task, Result](
        self,
        stage: str,
        function: Callable[[Task], Result],
        tasks: Sequence[Task],
        on_result: Callable[[int, Result], None] | None = None,
    ) -> list[Result | Crash]:
        """A task runs in an empty folder. A ToolError that it raises is raised here."""
        root = Path(tempfile.mkdtemp(dir=self._scratch))
        waiting = list(reversed(range(len(tasks))))
        results: dict[int, Result | Crash] = {}
        while len(results) < len(tasks):
            while waiting and self._may_start():
                worker = self._start(stage, lambda number: function(tasks[number]), root)
                self._order(worker, waiting.pop())
            self._release_spare_slots()
            for worker in self._reporting(soon=bool(waiting) and len(self._busy) < self.limit):
                number, alive = self._busy[worker], os.read(worker.reports, 1)
                if alive and waiting:
                    self._order(worker, waiting.pop())
                else:
                    self._stop(worker)
                if not alive:
                    results[number] = _crash(self._stopped.pop().wait(), root / str(number))
                    continue
                results[number] = result = self._result(root / str(number), worker.lane)
                if on_result:
                    on_result(number, result)
                self.timeline.progress(stage, len(results), len(tasks))
        self._release_spare_slots()
        self.timeline.end_progress()
        return [results[number] for number in range(len(tasks))]

    def _stop(self, worker: _Worker) -> None:
        del self._busy[worker]
        worker.stop()
        self._stopped.append(worker)

    def _may_start(self) -> bool:
        if len(self._busy) >= self.limit:
            return False
        if len(self._busy) > len(self._held) and (slot := self._slots.take()):
            self._held.append(slot)
        return len(self._busy) <= len(self._held)

    def _release_spare_slots(self) -> None:
        while self._held and len(self._held) >= len(self._busy):
            self._held.pop()()

    def _start(self, stage: str, task: Callable[[int], object], root: Path) -> _Worker:
        lane = min(set(range(1, len(self._busy) + 2)) - {worker.lane for worker in self._busy})
        (its_orders, orders), (reports, its_reports) = os.pipe(), os.pipe()
        link = os.getpid()
        sys.stderr.flush()
        if (pid := os.fork()) == 0:
            _serve(stage, task, root, its_orders, its_reports, link)
        os.setpgid(pid, pid)  # so that one signal stops the programs that it starts, too
        os.close(its_orders)
        os.close(its_reports)
        return _Worker(pid, orders, reports, lane)

    def _order(self, worker: _Worker, number: int) -> None:
        self._busy[worker] = number
        os.write(worker.orders, number.to_bytes(4))

    def _reporting(self, *, soon: bool) -> list[_Worker]:
        """Waits for reports, or with `soon` only until a slot may have come free."""
        poll = select.poll()
        for worker in self._busy:
            poll.register(worker.reports)
        ready = dict(poll.poll(_RETRY_SECONDS * 1000 if soon else None))
        return [worker for worker in self._busy if worker.reports in ready]

    def _result(self, folder: Path, lane: int) -> Any:
        result, spans = pickle.loads((folder / _RESULT).read_bytes())
        shutil.rmtree(folder)
        self.timeline.spans += [span._replace(lane=lane) for span in spans]
        if isinstance(result, ToolError | OSError):
            raise result
        return result


def printed_so_far() -> str:
    """In a worker: all that its task has printed, LLVM's share included."""
    return Path(_LOG).read_text(errors="replace")


def _crash(status: int, folder: Path) -> Crash:
    if status == -signal.SIGKILL:
        raise InternalError("a worker was killed; if memory ran out, link with a lower -j")
    if status >= _BY_ERRNO:
        raise OSError(status - _BY_ERRNO, os.strerror(status - _BY_ERRNO), str(folder))
    return Crash(status, (folder / _LOG).read_text(errors="replace"))


def _die_with(link: int) -> None:
    """Even if it is killed outright, and we are deep inside LLVM."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
    if os.getppid() != link:
        os._exit(1)


def _serve(
    stage: str, task: Callable[[int], object], root: Path, orders: int, reports: int, link: int
) -> NoReturn:
    status = 1
    try:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        while True:
            _die_with(link)
            number = int.from_bytes(os.read(orders, 4))
            _do(stage, partial(task, number), root / str(number))
            os.write(reports, b".")
    except OSError as error:  # its folder cannot even take the result
        status = _BY_ERRNO + (error.errno or 0)
    except Exception:
        status = InternalError.status
        os.write(2, traceback.format_exc().encode(errors="replace"))
    finally:
        os._exit(status)


def _do(stage: str, task: Callable[[], object], folder: Path) -> None:
    folder.mkdir()
    os.chdir(folder)
    with open(_LOG, "ab") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    timeline.in_worker.spans.clear()
    with timeline.in_worker.span(stage):
        try:
            result = task()
        except (ToolError, OSError) as error:
            result = error
    (folder / _RESULT).write_bytes(pickle.dumps((result, timeline.in_worker.spans)))
