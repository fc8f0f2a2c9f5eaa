import random
import subprocess
from pathlib import Path

from support import CUDA, run, system_tool

from ptxtool.device.occupancy import MULTIPROCESSORS, occupancy
from ptxtool.formats.cubin import Kernel
from ptxtool.target.arch import LLVM_GENERATIONS


def test_against_nvidias_calculator(tmp_path):
    source, peer = Path(__file__).with_name("occupancy_peer.cpp"), tmp_path / "peer"
    headers = [f"-I{CUDA}/include", f"-I{CUDA}/include/cccl"]
    run(
        system_tool("c++", "g++"),
        "-std=c++17",
        *headers,
        source,
        CUDA / "lib" / "libcudart_static.a",
        "-o",
        peer,
    )
    assert MULTIPROCESSORS.keys() == LLVM_GENERATIONS
    rng = random.Random(8)
    cases = [
        (
            arch,
            rng.randint(1, rng.choice([40, 255])),
            rng.randrange(rng.choice([1, 4096, 48 << 10])),
            rng.choice([0, 1, 1, 2, 16]),
            rng.choice([32, 64, 128, 256, rng.randint(1, 1024)]),
        )
        for arch in sorted(LLVM_GENERATIONS - {72, 101})  # NVIDIA's tables lack these two
        for _ in range(400)
    ]
    questions = "".join(" ".join(map(str, case)) + "\n" for case in cases)
    answers = subprocess.run([peer], input=questions, capture_output=True, text=True, check=True)
    for case, answer in zip(cases, answers.stdout.splitlines(), strict=True):
        arch, registers, shared, barriers, threads = case
        blocks, warps = map(int, answer.split())
        kernel = Kernel("k", registers, shared=shared, barriers=barriers)
        assert occupancy(kernel, arch, threads).fraction == blocks * -(-threads // 32) / warps, case


def test_the_block_size_is_the_best_that_the_kernel_allows():
    kernel = Kernel("k", registers=32, shared=40_000)
    assert occupancy(kernel, 80) == (1.0, 512, None)
    assert occupancy(kernel._replace(max_threads=128), 80) == (0.25, 128, "shared memory")
    assert occupancy(kernel._replace(required_threads=1024), 80) == (1.0, 1024, None)
    assert occupancy(kernel._replace(max_threads=128), 80, 256) == (0, 256, "launch bounds")
    assert occupancy(kernel._replace(registers=128, shared=0), 80) == (0.25, 32, "registers")


def test_unknown_figures_give_no_occupancy():
    assert occupancy(Kernel("k"), 80) is None
    assert occupancy(Kernel("k", registers=8, shared=0), 35) is None
