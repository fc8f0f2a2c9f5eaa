"""What all the processes of one run share, and what decides its verdict."""

import sys
import threading
from collections.abc import Sequence

from ptxtool.cudahost.headers import Headers
from ptxtool.device.interface import Limits
from ptxtool.device.occupancy import oldest_running

_WITHOUT_IMAGES = 80  # the newest whose usual instructions the emulator has


class Session:
    def __init__(
        self,
        names: Sequence[str],
        headers: Headers,
        limits: Limits,
        seen: Sequence[int],
        chosen: int,
    ) -> None:
        """`names` are the calls', and `seen` the architectures in the program's file."""
        self.names, self.headers, self.limits = names, headers, limits
        self.seen, self.chosen = seen, chosen
        self.has_failed = False  # whatever the program says
        self._said: set[str] = set()
        self._lock = threading.Lock()

    def architecture(self, registered: Sequence[int]) -> int:
        """The oldest GPU that runs every image."""
        wanted = self.chosen or max([*filter(None, registered)] or self.seen or [_WITHOUT_IMAGES])
        return oldest_running(wanted)

    def say(self, kind: str, text: str) -> None:
        """Once."""
        with self._lock:
            if text not in self._said:
                self._said.add(text)
                print(f"ptxtool: {kind}: {text}", file=sys.stderr, flush=True)

    def fail(self, text: str) -> None:
        self.has_failed = True
        self.say("error", text)
