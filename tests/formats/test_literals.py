"""Constant expressions of PTX, as the emulator's threads read them."""

import gc
import time
from concurrent.futures import ThreadPoolExecutor

from ptxtool.formats.ptx.literals import integer


def test_threads_read_at_once():
    def read(depth):
        return read(depth - 1) if depth else [integer(f"-(0x10+{n})") for n in range(50)]

    def let_others_run(*_):
        time.sleep(0)

    usual = gc.get_threshold()
    gc.callbacks.append(let_others_run), gc.set_threshold(1, 10**6, 10**6)
    try:
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(read, range(8)))
    finally:
        gc.callbacks.remove(let_others_run), gc.set_threshold(*usual)
    assert results == [[-16 - n for n in range(50)]] * 8
