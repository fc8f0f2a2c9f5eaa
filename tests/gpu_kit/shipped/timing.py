"""One kernel of timed.cu, as we and as nvcc build it."""

import time
from typing import NamedTuple

import numpy as np

from ptxtool.run import Module

THREADS, TILE, TILES = 256, 2048, 2048  # as in timed.cu
_LONG_ENOUGH, _REPEATS = 0.05, 5  # seconds, beside which the launch itself is lost


def values(tiles):
    return np.random.default_rng(1).random(tiles * TILE, np.float32)


class Timing(NamedTuple):
    image: str
    nvccs: str
    kernel: str

    def seconds(self, images, device):
        """The best of each image, for the same number of blocks."""
        blocks, best = 1, []
        for image in images:
            with Module(image, device=device, race_check=False) as module:
                buffers = module.buffer(values(TILES)), module.buffer(4 * TILE * TILES)

                def once(blocks, module=module, buffers=buffers):
                    start = time.perf_counter()
                    module.launch(self.kernel, *buffers, TILES, grid=blocks, block=THREADS)
                    return time.perf_counter() - start

                while not best and min(once(blocks), once(blocks)) < _LONG_ENOUGH:
                    blocks *= 2
                best.append(min(once(blocks) for _ in range(_REPEATS)))
        return best
