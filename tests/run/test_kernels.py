"""The same CUDA kernels give the same values, whichever compiler made their PTX."""

import math
import struct
from array import array

import numpy as np
import pytest
from run.kit import SOURCES
from support import CUDA, also_for_this_gpu, ptxtool, run

from ptxtool.run import KernelError, Module, NoGpu, launch

SOURCE = SOURCES / "kernels.cu"
NVCC_FLAGS = {"nvcc": ["-lineinfo"], "nvcc-debug": ["-G"]}


@pytest.fixture(scope="module", params=["Release", "Debug", *NVCC_FLAGS])
def image(request, tmp_path_factory):
    output = tmp_path_factory.mktemp("kernels") / "kernels.fatbin"
    if request.param in NVCC_FLAGS:
        flags = ["-fatbin", *also_for_this_gpu(80, cubin=False), "--no-compress"]
        flags += NVCC_FLAGS[request.param]
        run(CUDA / "bin" / "nvcc", *flags, SOURCE, "-o", output)
    else:
        flags = ["--arch=80", "--build-type", request.param]
        ptxtool("compile", SOURCE, "-o", output.with_suffix(".o"), *flags)
        ptxtool("link", output.with_suffix(".o"), "-o", output, *flags)
    return output


@pytest.fixture(params=["cpu", "gpu"])
def module(request, image):
    try:
        loaded = Module(image, device=request.param)
    except NoGpu:
        pytest.skip("needs a GPU")
    with loaded:
        yield loaded


@pytest.mark.gpu_kit("kernels")
def test_grids(module):
    x, y = np.arange(1000, dtype="f4"), np.ones(1000, "f4")
    module.launch("saxpy", 999, 0.5, x, y, grid=8, block=128)
    assert y.tolist() == [*(0.5 * x[:-1] + 1), 1]
    out = np.zeros((2, 3, 4, 3, 2, 5), "u4")
    module.launch("coordinates", out, grid=(4, 3, 2), block=(5, 2, 3))
    assert (out == np.tensordot(16 ** np.arange(5, -1, -1), np.indices(out.shape), 1)).all()


@pytest.mark.gpu_kit("kernels")
def test_shared_memory_and_barriers(module):
    random = np.random.default_rng(1)
    values, total = random.integers(2**31, size=3000, dtype="i4"), array("Q", [0])
    module.launch("reduce", values, len(values), total, grid=12, block=256, shared=256 * 8)
    assert total[0] == values.sum(dtype="i8")
    a, b = random.integers(-9, 9, (2, 24, 24)).astype("f8")
    c = np.zeros_like(a)
    module.launch("multiply", 24, a, b, c, grid=(3, 3), block=(8, 8))
    assert (c == a @ b).all()


def test_warps(module):
    out = np.zeros((64, 12), "u4")
    module.launch("warp", out, block=64)
    for t, got in enumerate(out.tolist()):
        warp = range(t & 32, (t & 32) + 32)
        assert got == [
            t & ~7 | 3,
            t - 2 if t % 16 >= 2 else t,
            t + 3 if t % 8 < 5 else t,
            t ^ 5,
            sum(1 << lane % 32 for lane in warp if lane % 3 == 0),
            2 if t >= 32 else 1,
            15 << (t & 28),
            (7 - warp[-1]) % 2**32,
            t ^ 2 if t & 1 else sum(warp[::2]),
            2**32 - 1,
            13,
            2,
        ]


def test_warp_synchronous_code(image):
    values = np.arange(64, dtype="i4").reshape(2, 32)
    expected = values.cumsum(axis=1)
    launch(image, "scan", values, block=64, device="cpu")
    assert (values == expected).all()


def test_atomics_and_waiting(module):
    values = np.random.default_rng(2).integers(200, size=960, dtype="u1")
    bins, total, largest = np.zeros(16, "u4"), array("f", [0]), array("i", [0])
    module.launch("histogram", values, bins, total, largest, grid=10, block=96)
    assert (bins == np.bincount(values % 16)).all()
    assert (total[0], largest[0]) == (values.sum(), values.max())
    order = array("i", [0] * 161)
    module.launch("relay", array("i", [0]), array("i", [0]), order, grid=4, block=40)
    assert order.tolist() == [160, *[3] * 40, *[2] * 40, *[1] * 40, *[0] * 40]


@pytest.mark.gpu_kit("kernels")
def test_spaces_calls_and_variables(module):
    out, settings = array("i", [0] * 8), struct.pack("bd5h0d", 3, 1.5, 10, 20, 30, 40, 50)
    module.launch("spaces", out, settings, 1)
    assert out.tolist() == [20, 2, 8, 6, 30, 83, 600, 4]
    module.write("coefficients", array("i", [7, 8, 9]))
    module.launch("spaces", out, settings, 1)
    assert out[1] == 8
    assert module.read("launches") == struct.pack("i", 2)


@pytest.mark.gpu_kit("kernels", tolerance=1e-6)
def test_libdevice(module):
    inputs, out = np.arange(1, 33) / 4, np.zeros((32, 10))
    module.launch("math", inputs, out, block=32)
    for x, got in zip(inputs, out.tolist(), strict=True):
        doubles = [math.sin(x * 1e9), math.exp(x), math.log(x), x**2.5, math.erf(x)]
        singles = [math.cos(x), math.exp(x), math.atan2(x, 2), math.cbrt(x), math.gamma(x)]
        assert got[:5] == pytest.approx(doubles, rel=1e-15, abs=0)
        assert got[5:] == pytest.approx(singles, rel=1e-6, abs=0)


@pytest.mark.gpu_kit("faults")
def test_printf_and_assert(module, capfd):
    module.launch("speak", 42)
    assert capfd.readouterr().out == "42| 3.14|ab  |z|10000000000|%|1.000000e-07\n"
    with pytest.raises(KernelError, match=r"answer == 42|CUDA_ERROR_ASSERT") as failure:
        module.launch("speak", 41)
    assert failure.value.status == 134


def test_overrun_names_the_line(image):
    line = SOURCE.read_text().partition("the line of the overrun")[0].count("\n") + 1
    with Module(image, device="cpu") as module, pytest.raises(KernelError) as failure:
        module.launch("overrun", array("i", [0] * 5), 5)
    assert "offset 20 of the buffer of argument 1 (20 bytes)" in str(failure.value)
    assert f"kernels.cu:{line}:" in str(failure.value)
