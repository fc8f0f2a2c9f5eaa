"""Right kernels give no report, and each loses that with any barrier or fence that it needs."""

import re

import numpy as np
import pytest
from run.kit import SOURCES, built
from support import DEVICES

from ptxtool.run import KernelError, Module

SOURCE = SOURCES / "synchronised.cu"


def first(values):
    return np.pad(np.ravel(values), (0, 256 - np.size(values)))


EXPECTED = {
    "tree_sum": lambda x: first(x.sum(1)),
    "tiled_square": lambda x: x.reshape(16, 16) @ x.reshape(16, 16),
    "scan": lambda x: x.cumsum(1),
    "histogram": lambda x: first(np.bincount(x.ravel() % 16)),
    "bitonic_sort": np.sort,
    "reverse_in_global_memory": np.fliplr,
    "warp_sums": lambda x: x.reshape(8, 32).sum(1).repeat(32),
    "rotate_in_eights": lambda x: np.roll(x.reshape(32, 8), -1, 1),
    "last_block_sums": lambda x: first(x[0, :4].sum()),
    "locked_sum": lambda x: first(x.sum()),
    "hand_down": lambda x: x[::-1].cumsum(0)[::-1],
    "reverse_the_grid": np.flip,
    "reverse_a_copy": np.fliplr,
    "reverse_at_an_mbarrier": np.fliplr,
}


def barriers():
    kernel = None
    for number, line in enumerate(SOURCE.read_text().splitlines(), 1):
        kernel = found[1] if (found := re.match(r"KERNEL\((\w+)", line)) else kernel
        if line.lstrip().startswith("NEEDED"):
            yield pytest.param(kernel, number, "spare" in line, id=f"{kernel}:{number}")


@pytest.fixture(scope="module", params=["clang", "nvcc", "Debug"])
def image(request):
    return built(SOURCE, request.param)


def check(image, kernel, deleted=0, device="cpu"):
    values = np.random.default_rng(deleted).integers(1, 999, (4, 64), np.int32)
    out, scratch = np.zeros(256, np.int32), np.zeros(8, np.int32)
    shape = {"grid": 4, "block": 64, "shared": 256, "cooperative": "grid" in kernel}
    with Module(image, device=device) as module:
        module.launch(kernel, values, out, scratch, deleted, **shape)
    assert out.tolist() == EXPECTED[kernel](values).ravel().tolist()


@DEVICES
@pytest.mark.parametrize("kernel", EXPECTED)
@pytest.mark.gpu_kit("kernels")
def test_right_kernel(image, kernel, device):
    check(image, kernel, device=device)


@pytest.mark.parametrize(("kernel", "line", "is_spare"), [*barriers()])
def test_deletion(image, kernel, line, is_spare):
    if is_spare:
        return check(image, kernel, line)
    with pytest.raises(KernelError, match=r"data race|before its wait") as failure:
        check(image, kernel, line)
    assert str(failure.value).count("synchronised.cu:") >= 2
