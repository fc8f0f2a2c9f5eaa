"""The kernels that the kit times do the same work and have the same shape, whoever builds them."""

import re
from pathlib import Path

import numpy as np
import pytest
from gpu_kit import recorder
from gpu_kit.shipped.timing import THREADS, TILES, values
from judge.listing import kernels_in
from judge.shape import shape_of
from judge.verdict import faults
from run.kit import built
from support import CUDA, run

from ptxtool.run import Module, launch

VARIED, PLAIN = (Path(__file__).with_name(name) for name in ("timed.cu", "plain_loops.cu"))
EACH_KERNEL = pytest.mark.parametrize("kernel", re.findall(r"\nTIMED\((\w+)", VARIED.read_text()))
# The arguments and the blocks with which an H100 first showed some of these to be slow.
PLAIN_LOOPS = {
    "gated_activation": (("in", "in", "out"), 8192),
    "strided_sum": (("in", "out", 1 << 18), 264),
    "xor_of_chosen": (("in", "out", 1 << 24), 1024),
    "column_sum": (("in", "out"), 32),
    "crossings": (("in", "out"), 4096),
}


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    """Ours and nvcc's, of each source: cubins for two generations, and PTX for the rest."""
    found, codes = {}, [f"-gencode=arch=compute_{n},code=[sm_{n},compute_{n}]" for n in (75, 90)]
    for source in VARIED, PLAIN:
        ours, nvccs = found[source] = [tmp_path_factory.mktemp("timed") / "k.fatbin" for _ in "ab"]
        ours.write_bytes(built(source, arch="75;90"))
        run(
            CUDA / "bin" / "nvcc",
            "-fatbin",
            "-lineinfo",
            "--no-compress",
            *codes,
            source,
            "-o",
            nvccs,
        )
    return found


@pytest.mark.gpu_kit("kernels", tolerance=1e-5)
@EACH_KERNEL
def test_values(images, kernel):
    ours, nvccs = np.zeros((2, len(values(2))), np.float32)
    for image, out in zip(images[VARIED], (ours, nvccs), strict=True):
        launch(image, kernel, values(2), out, 2, grid=2, block=THREADS, device="cpu")
    assert ours.any() and ours == pytest.approx(nvccs, rel=1e-5)


@pytest.mark.gpu_kit("timing")
@EACH_KERNEL
def test_timing_may_repeat_the_tiles(images, kernel):
    once, repeated = np.zeros((2, len(values(1))), np.float32)
    with recorder.paused(), Module(images[VARIED][0], device="cpu") as module:
        for blocks, out in (1, once), (3, repeated):
            assert module.launch(kernel, values(1), out, 1, grid=blocks, block=THREADS) > 0
    assert (once == repeated).all()
    if recorder.active:
        recorder.active.timing(*map(Path.read_bytes, images[VARIED]), kernel)


@pytest.fixture(scope="module")
def shapes(images):
    return [
        {
            name: shape_of(each)
            for pair in images.values()
            for name, each in kernels_in(pair[at], 90).items()
        }
        for at in (0, 1)
    ]


@pytest.mark.gpu_kit("timing")
@pytest.mark.parametrize("kernel", PLAIN_LOOPS)
def test_timing_finds_plain_loops_shaped_as_by_nvcc(images, shapes, kernel):
    ours, nvccs = shapes
    assert faults(ours[kernel], nvccs[kernel]) == {}
    if recorder.active:
        pair = map(Path.read_bytes, images[PLAIN])
        recorder.active.timing(*pair, kernel, *PLAIN_LOOPS[kernel], 17 * TILES)
