"""The kernels that the kit times do the same work, whichever compiler builds them."""

from pathlib import Path

import numpy as np
import pytest
from gpu_kit import recorder
from gpu_kit.shipped.timing import THREADS, values
from run.kit import built
from support import CUDA, run

from ptxtool.run import launch

SOURCE = Path(__file__).with_name("timed.cu")
EACH_KERNEL = pytest.mark.parametrize(
    "kernel", ["copy", "stencil", "product", "reduction", "maths", "sort"]
)


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    """Cubins for two generations, and PTX for the rest."""
    nvccs = tmp_path_factory.mktemp("timed") / "nvcc.fatbin"
    codes = (f"-gencode=arch=compute_{n},code=[sm_{n},compute_{n}]" for n in (75, 90))
    run(CUDA / "bin" / "nvcc", "-fatbin", "-lineinfo", "--no-compress", *codes, SOURCE, "-o", nvccs)
    return built(SOURCE, arch="75;90"), nvccs.read_bytes()


@pytest.mark.gpu_kit("kernels", tolerance=1e-5)
@EACH_KERNEL
def test_values(images, kernel):
    ours, nvccs = np.zeros((2, len(values(2))), np.float32)
    for image, out in zip(images, (ours, nvccs), strict=True):
        launch(image, kernel, values(2), out, 2, grid=2, block=THREADS, device="cpu")
    assert ours.any() and ours == pytest.approx(nvccs, rel=1e-5)


@pytest.mark.gpu_kit("timing")
@EACH_KERNEL
def test_timing_may_repeat_the_tiles(images, kernel):
    once, repeated = np.zeros((2, len(values(1))), np.float32)
    with recorder.paused():
        for blocks, out in (1, once), (3, repeated):
            launch(images[0], kernel, values(1), out, 1, grid=blocks, block=THREADS, device="cpu")
    assert (once == repeated).all()
    if recorder.active:
        recorder.active.timing(*images, kernel)
