"""Streams and events. Work runs in the background, once all that it has to follow is done."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

Work = Future[object]
NON_BLOCKING = 1
_MOST_PENDING = 1024  # beyond it a call waits, as on a GPU


class Stream:
    def __init__(self, flags: int = 0, priority: int = 0) -> None:
        self.flags, self.priority = flags, priority
        self.last: Work | None = None
        self.thread = ThreadPoolExecutor(1)


class Event:
    def __init__(self, flags: int) -> None:
        self.flags = flags
        self.recorded: Work | None = None  # its result is the time


class Streams:
    def __init__(self) -> None:
        self.default = Stream()
        self._pending: deque[tuple[Stream, Work]] = deque()
        self._last_kernel: Work | None = None
        self._lock = threading.Lock()

    def submit(
        self,
        stream: Stream,
        task: Callable[[], object],
        after: Work | None = None,
        *,
        is_kernel: bool = False,
    ) -> Work:
        """Kernels run one at a time, in the order of their launches."""
        with self._lock:
            while self._pending and self._pending[0][1].done():
                self._pending.popleft()[1].result()
            before = [*self._before(stream), after, self._last_kernel if is_kernel else None]
            stream.last = work = stream.thread.submit(_after, before, task)
            self._pending.append((stream, work))
            self._last_kernel = work if is_kernel else self._last_kernel
            oldest = self._pending[0][1] if len(self._pending) > _MOST_PENDING else None
        wait_for([oldest])
        return work

    def unfinished(self, stream: Stream | None = None) -> list[Work]:
        """What new work in a stream would wait for, or else all that the device has to do."""
        with self._lock:
            found = self._before(stream) if stream else [work for _, work in self._pending]
        return [work for work in found if work and (not work.done() or work.exception())]

    @property
    def has_kernels_left(self) -> bool:
        """Running, waiting, or never begun as something before them needed the program."""
        last = self._last_kernel
        return bool(last and (not last.done() or last.exception()))

    def _before(self, stream: Stream) -> list[Work | None]:
        if stream is self.default:
            blocking = {each for each, _ in self._pending if not each.flags & NON_BLOCKING}
            return [each.last for each in blocking]
        return [stream.last, None if stream.flags & NON_BLOCKING else self.default.last]


def wait_for(work: Iterable[Work | None]) -> None:
    for each in filter(None, work):
        each.result()


def _after(before: Iterable[Work | None], task: Callable[[], object]) -> object:
    wait_for(before)
    return task()
