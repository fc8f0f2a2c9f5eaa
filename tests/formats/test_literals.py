"""Constant expressions of PTX, as the emulator's threads read them."""

import gc
import time
from concurrent.futures import ThreadPoolExecutor

from ptxtool.formats.ptx.literals import integer


def test_threads_read_at_once():
    """A collection in the middle of Python's parser lets another thread into it."""
    long_sum = "+".join(["0x1"] * 200)

    def read(depth):
        if depth:
            return read(depth - 1)
        return [time.sleep(1e-4) or integer(long_sum) for _ in range(20)]

    def let_others_run(*_):
        time.sleep(1e-4)

    usual = gc.get_threshold()
    gc.callbacks.append(let_others_run), gc.set_threshold(100)
    try:
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(read, range(4)))
    finally:
        gc.callbacks.remove(let_others_run), gc.set_threshold(*usual)
    assert results == [[200] * 20] * 4
