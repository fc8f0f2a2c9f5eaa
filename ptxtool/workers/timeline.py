"""Where a link's time goes: a Chrome trace, and a progress line on a terminal."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

_QUIET_SECONDS = 1.0


class Span(NamedTuple):
    name: str
    start: float
    end: float
    lane: int = 0  # 0 is the link itself, and the rest are its workers


class Timeline:
    def __init__(self) -> None:
        self.spans: list[Span] = []
        self._started = time.monotonic()
        self._showing_progress = False

    @contextmanager
    def span(self, name: str) -> Iterator[None]:
        start = time.monotonic()
        try:
            yield
        finally:
            self.spans.append(Span(name, start, time.monotonic()))

    def progress(self, stage: str, done: int, total: int) -> None:
        if sys.stderr.isatty() and time.monotonic() - self._started > _QUIET_SECONDS:
            print(f"\r\x1b[Kptxtool: {stage} {done}/{total}", end="", file=sys.stderr, flush=True)
            self._showing_progress = True

    def end_progress(self) -> None:
        if self._showing_progress:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            self._showing_progress = False

    def chrome_trace(self) -> bytes:
        events = [
            {
                "name": span.name,
                "ph": "X",
                "ts": round((span.start - self._started) * 1e6),
                "dur": round((span.end - span.start) * 1e6),
                "pid": 1,
                "tid": span.lane,
            }
            for span in self.spans
        ]
        return json.dumps({"traceEvents": events}).encode()


# The spans of the task that a worker process is running.
in_worker = Timeline()
