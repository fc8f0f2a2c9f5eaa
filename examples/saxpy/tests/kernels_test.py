"""Launch the kernels of the fatbin that the host program embeds, and check what they compute."""

import sys
from array import array

from ptxtool.run import Module

image, device = sys.argv[1:]
n = 1000
x, y, total = array("f", range(n)), array("f", [1] * n), array("f", [0])

with Module(image, device=device) as module:
    module.launch("saxpy", n, 2.0, x, y, grid=8, block=128)
    module.launch("sum", n, y, total, grid=8, block=128)

assert list(y) == [2 * i + 1 for i in range(n)]
assert total[0] == n * n
