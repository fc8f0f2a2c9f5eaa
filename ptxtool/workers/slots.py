"""Permission to use one more core, so that parallel links do not swamp the machine.

A link's first worker runs on the core that the build gave the link. Each further one needs a token
from Make's or Ninja's jobserver, or, where there is none, one of the machine's lock files.
"""

import contextlib
import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
lazy import fcntl
lazy from concurrent.futures import ThreadPoolExecutor

from ptxtool.support.cache import cache_dir

Release = Callable[[], object]
_lent: dict[Release, Callable[[], bool]] = {}


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Slots:
    def __init__(self, *, limited_by_user: bool) -> None:
        self._jobserver = _open_jobserver(os.environ.get("MAKEFLAGS", ""))
        self._limited_by_user = limited_by_user

    def take(self) -> Release | None:
        """Never waits."""
        for release in [each for each, has_ended in _lent.items() if has_ended()]:
            del _lent[release]
            release()
        if self._jobserver is not None:
            return _token(self._jobserver)
        return (lambda: None) if self._limited_by_user else _lock_file()


@contextlib.contextmanager
def lent(release: Release, has_ended: Callable[[], bool]) -> Iterator[None]:
    """A slot for a program in the background. Once that has ended, our workers can have it."""
    _lent[release] = has_ended
    try:
        yield
    finally:
        if _lent.pop(release, None):
            release()


def on_spare_cores[Task, Result](
    function: Callable[[Task], Result], tasks: Sequence[Task]
) -> list[Result]:
    """For tasks that wait for another program."""
    with contextlib.ExitStack() as held:
        slots, count = Slots(limited_by_user=False), 1
        while count < len(tasks) and (release := slots.take()):
            held.callback(release)
            count += 1
        if count == 1:
            return list(map(function, tasks))
        pool = ThreadPoolExecutor(count)
        held.callback(pool.shutdown, cancel_futures=True)
        return list(pool.map(function, tasks))


def _open_jobserver(make_flags: str) -> int | None:
    offers = re.findall(r"--jobserver-(?:auth|fds)=(?:fifo:(\S+)|(\d+),\d+)", make_flags)
    for fifo, descriptor in offers[-1:]:
        # Make's own descriptor blocks, and is closed unless the rule is marked recursive.
        path = fifo or f"/proc/self/fd/{descriptor}"
        with contextlib.suppress(OSError):
            if stat.S_ISFIFO(os.stat(path).st_mode):
                return os.open(path, os.O_RDWR | os.O_NONBLOCK)
    return None


def _token(jobserver: int) -> Release | None:
    try:
        token = os.read(jobserver, 1)
    except BlockingIOError:
        return None
    return lambda: os.write(jobserver, token)


def _lock_file() -> Release | None:
    folder = cache_dir() / "slots" / os.uname().nodename
    for number in range(1, core_count()):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock = os.open(folder / str(number), os.O_CREAT | os.O_RDONLY, 0o666)
        except OSError:
            return lambda: None  # with nowhere to agree, each link is on its own
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            os.close(lock)
            continue

        def release(lock: int = lock) -> None:
            fcntl.flock(lock, fcntl.LOCK_UN)  # workers have inherited the descriptor
            os.close(lock)

        return release
    return None
