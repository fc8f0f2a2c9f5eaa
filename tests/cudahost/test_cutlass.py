"""CUTLASS's matrix products give NumPy's, with no report."""

import numpy as np
import pytest
from cudahost.kit import PROGRAMS, nvcc
from support import CUTLASS, DEVICES, also_for_this_gpu, ptxtool

M, N, K = 128, 72, 512
TYPES = {"f16": "f2", "tf32": "f4", "s8": "i1", "s4": "i1"}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folders = CUTLASS / "include", CUTLASS / "tools/util/include"
    options = *also_for_this_gpu(80), "-std=c++17", "-w", *(f"-I{each}" for each in folders)
    return nvcc(PROGRAMS / "gemm.cu", tmp_path_factory.mktemp("gemm") / "gemm", *options)


def nibbles(values):
    return (values[:, ::2] & 15 | values[:, 1::2] << 4).astype("u1")


def thinned(a, type, random):
    """A with half of it zeroed, the other half alone, and the metadata."""
    choices = [(0, 1), (2, 3)] if type == "tf32" else [(i, j) for j in range(4) for i in range(j)]
    quarters = {"tf32": 2 * K, "s4": K // 2}.get(type, K)  # what an index counts in
    kept = np.array(choices)[random.integers(len(choices), size=(M, quarters // 4))]
    mask = (kept[..., None] == np.arange(4)).any(2).reshape(M, quarters)
    mask = mask[:, np.arange(K) * quarters // K]
    return a * mask, a[mask].reshape(M, K // 2), nibbles(kept[..., 0] | kept[..., 1] << 2)


@DEVICES
@pytest.mark.parametrize("kind", ["f16", *(f"sparse-{type}" for type in TYPES)])
def test_gemm(program, kind, device, tmp_path):
    random, type = np.random.default_rng(1), kind.removeprefix("sparse-")
    a, b, c = (random.integers(-7, 8, shape) for shape in [(M, K), (N, K), (M, N)])
    stored = a
    if kind != type:
        a, stored, places = thinned(a, type, random)
        places.tofile(tmp_path / "e")
    for name, values in ("a", stored), ("b", b):
        (nibbles(values) if type == "s4" else values.astype(TYPES[type])).tofile(tmp_path / name)
    sums = "i4" if type[0] == "s" else "f4"
    c.astype(sums).tofile(tmp_path / "c")
    assert not ptxtool("run", f"--device={device}", program, kind, M, N, K, cwd=tmp_path).stderr
    assert (np.fromfile(tmp_path / "c", sums).reshape(M, N) == a @ b.T + c).all()
