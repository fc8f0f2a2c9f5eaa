"""One kernel, as we and as nvcc build it."""

from typing import NamedTuple

import numpy as np

from ptxtool.run import Module

THREADS, TILE, TILES = 256, 2048, 2048  # as in timed.cu
_LONG_ENOUGH, _REPEATS = 0.005, 5  # seconds, beside which the launch itself is lost


def values(tiles):
    return np.random.default_rng(1).random(tiles * TILE, np.float32)


class Timing(NamedTuple):
    image: str
    nvccs: str
    kernel: str
    arguments: tuple = ("in", "out", TILES)
    blocks: int = 0  # or as many as it takes
    tiles: int = TILES

    def seconds(self, images, device):
        """The best of each image, for the same number of blocks."""
        is_token = device == "cpu"  # which only shows that this works
        blocks, tiles, best = self.blocks or 1, self.tiles, []
        if is_token:
            blocks, tiles = 1, min(tiles, 4 * TILES) if self.blocks else 1
        for image in images:
            with Module(image, device=device, race_check=False) as module:
                buffers = {
                    "in": module.buffer(values(tiles)),
                    "out": module.buffer(4 * TILE * tiles),
                }
                most = tiles if is_token else 1 << 31
                arguments = [buffers[a] if a in buffers else min(a, most) for a in self.arguments]

                def once(blocks, module=module, arguments=arguments):
                    return module.launch(self.kernel, *arguments, grid=blocks, block=THREADS)

                grows = not (best or is_token or self.blocks)
                while grows and min(once(blocks), once(blocks)) < _LONG_ENOUGH:
                    blocks *= 2
                best.append(min(once(blocks) for _ in range(1 if is_token else _REPEATS)))
        return best
