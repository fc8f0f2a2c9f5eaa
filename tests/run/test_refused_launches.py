"""A launch that the image's architecture would refuse is refused on the emulator too."""

import numpy as np
import pytest
from run.kit import SOURCES, built

from ptxtool.run import KernelError, Module, launch
from ptxtool.support.errors import UsageError

SOURCE = """
extern __shared__ int dynamic[];
__global__ void elsewhere(int *p) { __shared__ volatile int own[12000]; own[*p] = 1; *p = own[1]; }
__global__ void shares(int *p) { __shared__ volatile int own[1024]; own[*p] = dynamic[*p] = 1; }
__global__ void hungry(volatile float *p) {
  float kept[100];
#pragma unroll
  for (int i = 0; i < 100; i++) kept[i] = p[i];
#pragma unroll
  for (int i = 0; i < 100; i++) p[i] = kept[99 - i];
}
"""


@pytest.mark.parametrize(("arch", "kib"), [(75, 64), (80, 163), (86, 99)])
def test_shared_memory_and_registers(project, arch, kib):
    with Module(built(project.write("k.cu", SOURCE), arch=arch), device="cpu") as module:
        most, zeros = (kib << 10) - 4096, np.zeros(100, "i4")
        module.launch("shares", zeros, shared=most)
        with pytest.raises(UsageError, match=f"on sm_{arch} a block has at most {kib << 10}"):
            module.launch("shares", zeros, shared=most + 1)
        module.launch("hungry", zeros.view("f4"), block=512)
        with pytest.raises(UsageError, match=r"uses 1\d\d registers.*not 1024"):
            module.launch("hungry", zeros.view("f4"), block=1024)


def test_a_grid_synchronises_only_in_a_cooperative_launch_that_fits():
    image, numbers = built(SOURCES / "synchronised.cu"), np.zeros(256, "i4")
    arguments = image, "reverse_the_grid", numbers, numbers.copy(), None, 0
    with pytest.raises(KernelError, match="trap"):
        launch(*arguments, grid=4, block=64, device="cpu")
    with pytest.raises(UsageError, match="all at once"):
        launch(*arguments, grid=4000, block=64, device="cpu", cooperative=True)
