"""Kernels on the emulator against the same work on the host, and the cost of race checking.
Needs g++."""

import tempfile
from pathlib import Path

from commands import CUDA, PTXTOOL, run

WORK = {
    "product": "tiled product of 512 by 512 matrices",
    "reduction": "shuffle reduction of 4 million numbers",
    "sort": "CUB sort of a million keys",
    "blur": "five-point stencil on 4 million points",
}
REPEATS = 3


def measure(folder: Path, work: str, *options: str) -> list[float]:
    """The best seconds of the first run, of a later one and of the host's, and the megabytes."""
    runs = [
        run([PTXTOOL, "run", "--device=cpu", *options, "./a.out", work], folder)
        for _ in range(REPEATS)
    ]
    rows = [[*map(float, each.output.split()), each.megabytes] for each in runs]
    return [min(column) for column in zip(*rows, strict=True)]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, source = Path(name), Path(__file__).with_suffix(".cu").absolute()
        runtime = "-cudart=none", f"-L{CUDA}/lib", "-l:libcudart.so.13"
        run(["nvcc", "-O3", "-arch=sm_80", "-lineinfo", source, *runtime], folder)
        print(
            "| work | seconds: first, later | times the host's | cost of checking | MB: with, without |"
        )
        print("|---|---|---|---|---|")
        for work, title in WORK.items():
            first, later, host, size = measure(folder, work)
            first_without, later_without, _, size_without = measure(folder, work, "--no-race-check")
            print(
                f"| {title} | {first:.2f}, {later:.2f} | {first / host:.0f}, {later / host:.0f}"
                f" | {first / first_without:.1f}, {later / later_without:.1f}"
                f" | {size:.0f}, {size_without:.0f} |"
            )


if __name__ == "__main__":
    main()
