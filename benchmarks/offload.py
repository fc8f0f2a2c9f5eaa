"""Time the relink of a CUDA program after a one-file edit, with our device link and with clang's.

Both are whole clang++ link lines at -O3 with line information, the host's link included. Needs
Debian's clang-22 and clang-tools-22.
"""

import argparse
import os
import shlex
import statistics
import sys
import tempfile
import time
from pathlib import Path

from commands import CUDA, PTXTOOL, Command, run, run_all

CLANG = "clang++-22"
# CUDA's own headers would take most of the run, and add nothing to these kernels.
PRELUDE = """\
#define __CUDACC__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#include <__clang_cuda_builtin_vars.h>
struct dim3 { unsigned x, y, z; };
extern "C" int cudaLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
"""


def flags(step: str) -> list[str]:
    return shlex.split(run([PTXTOOL, "config", f"--offload-{step}-flags"]))


def seconds(command: Command, folder: Path) -> float:
    start = time.perf_counter()
    run(command, folder)
    return time.perf_counter() - start


def relink_medians(folder: Path, runs: int = 5, kernels: int = 32) -> tuple[float, float]:
    """Seconds for our link and for clang's. Each run edits another kernel, and they take turns."""
    run([sys.executable, Path(__file__).with_name("workload.py"), folder, f"--kernels={kernels}"])
    (folder / "prelude.h").write_text(PRELUDE)
    (folder / "main.c").write_text("int main() {}\n")
    level = ["-O3", "-gline-directives-only"]
    compile_ = [CLANG, *flags("cuda"), "--offload-arch=sm_80", *level, "-nogpuinc", "-nogpulib"]
    compile_ += ["-include", "prelude.h", "-c", "-xcuda"]
    sources = sorted(path.name for path in folder.glob("*.c"))
    run_all([[*compile_, source] for source in sources], folder)

    library = [source.replace(".c", ".o") for source in sources if source.startswith("lib")]
    objects = [source.replace(".c", ".o") for source in sources if not source.startswith("lib")]
    run(["ar", "rcs", "libwork.a", *library], folder)
    line = [CLANG, f"--cuda-path={CUDA}", *objects, "libwork.a", CUDA / "lib/libcudart_static.a"]
    ours = [*line, *flags("link"), "-o", "ours"]
    passed_down = [f"-Wl,--device-compiler={flag}" for flag in level]
    stock = [*line, "--offload-link", *passed_down, "-o", "stock"]

    run(ours, folder)
    rounds = []
    for number in range(runs):
        edited = folder / f"k{number % kernels}.c"
        edited.write_text(edited.read_text().replace("if (x < ", f"if (x < {number + 1} + ", 1))
        run([*compile_, edited.name], folder)
        rounds.append((seconds(ours, folder), seconds(stock, folder)))
    for program in ("ours", "stock"):
        listing = run([CUDA / "bin" / "cuobjdump", "-res-usage", program], folder)
        if not all(f"Function k{number}:" in listing for number in range(kernels)):
            sys.exit(f"the {program} link lost a kernel")
    ours_seconds, stock_seconds = map(statistics.median, zip(*rounds, strict=True))
    return ours_seconds, stock_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--kernels", type=int, default=32)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PTXTOOL_CACHE_DIR"] = f"{scratch}/cache"
        ours, stock = relink_medians(Path(scratch, "work"), args.runs, args.kernels)
    print(f"relink of {args.kernels} kernels after a one-file edit, median of {args.runs}:")
    print(f"ptxtool {ours:.2f} s, clang {stock:.2f} s, ratio {ours / stock:.2f}")


if __name__ == "__main__":
    main()
