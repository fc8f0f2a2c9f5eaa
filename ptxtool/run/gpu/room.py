"""What to reserve on a GPU, and turns for programs that would not fit on it at once."""

import fcntl
import os
import time
from collections.abc import Callable

from ptxtool.device.image import LoadableImage
from ptxtool.device.interface import Limits
from ptxtool.support.files import private_folder

_UNSIZED_STACK = 64 << 10
_PRINTF_BUFFER = 64 << 20  # it is a ring: the driver drops what does not fit
_SPARE = 512 << 20  # for the context, the image and a sized stack
_NAP = 0.1  # seconds


def reservations(image: LoadableImage, limits: Limits, threads: int, memory: int) -> dict[str, int]:
    """By the driver's names. It keeps a stack for all the `threads` that the GPU can hold, and
    grows that by itself for a kernel whose need is known."""
    stack = limits.stack_size
    if not stack and (figure := image.stack_to_set()) is not None:
        affordable = max(1024, (memory // 4 // threads) & -1024)
        stack = min(max(_UNSIZED_STACK, figure), affordable)
    wanted = {
        "STACK_SIZE": stack,
        "MALLOC_HEAP_SIZE": image.calls("malloc") and limits.heap_size,
        "PRINTF_FIFO_SIZE": image.calls("vprintf") and _PRINTF_BUFFER,
    }
    return {name: size for name, size in wanted.items() if size}


def total(reserved: dict[str, int], threads: int) -> int:
    return _SPARE + sum(n * threads if name == "STACK_SIZE" else n for name, n in reserved.items())


def take_turn(gpu: str, size: int, memory: int, set_up: Callable[[], bool]) -> None:
    """Wait until the user's other programs leave `size` bytes of the GPU's `memory`, and then until
    `set_up` finds room or nobody is left to wait for. The turn lasts as long as the process.

    A byte of a file stands for each MiB, and a program locks its share.
    """
    locks = os.open(private_folder("gpus") / gpu, os.O_CREAT | os.O_RDWR, 0o600)
    whole = memory >> 20
    share = min(size >> 20, whole)

    def lock(start: int, length: int) -> bool:
        try:
            fcntl.lockf(locks, fcntl.LOCK_EX | fcntl.LOCK_NB, length, start)
        except OSError:
            return False
        return True

    while True:
        if any(lock(start, share) for start in range(0, whole - share + 1, share)):
            if set_up() or lock(0, whole):
                return
            fcntl.lockf(locks, fcntl.LOCK_UN)
        time.sleep(_NAP * (1 + os.getpid() % 8 / 8))
