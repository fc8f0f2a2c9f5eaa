"""Write a device program that is large enough to be split. Every file compiles as C and as CUDA.

Each kernel has a file of its own, k<N>.c, and calls five functions from lib<N>.c files.
With --shape spread they are drawn from all library files, so kernels share little code.
With --shape hub they are drawn from two, so kernels share almost all of it.
All kernels write one global, which has to stay a single variable in the output.
"""

import argparse
import random
from pathlib import Path

FUNCTIONS_PER_FILE = 4
PRELUDE = """\
#pragma once
#ifdef __CUDACC__
#define DEVICE __device__
#define KERNEL extern "C" __global__
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#else
#define DEVICE
#define KERNEL __attribute__((nvptx_kernel))
#define THREAD (__nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() + __nvvm_read_ptx_sreg_tid_x())
#endif
extern DEVICE unsigned last_negative;
"""


def signature(file: int, index: int) -> str:
    return f"DEVICE float f{file}_{index}(const float *p, int n, float x)"


def function(file: int, index: int, rng: random.Random) -> str:
    steps = "".join(
        f"    a = a * {rng.random():.4f}f + p[i * {rng.randint(1, 9)} + {step}] * b;\n"
        f"    if (a > {rng.random() * 9:.3f}f) b = b / (a + {rng.random():.3f}f);"
        f" else b += a * {rng.random():.3f}f;\n"
        for step in range(6)
    )
    return (
        f"{signature(file, index)} {{\n  float a = x, b = {rng.random():.4f}f;\n"
        f"  for (int i = 0; i < n; i++) {{\n{steps}  }}\n  return a + b;\n}}\n"
    )


def kernel(number: int, files: int, rng: random.Random) -> str:
    calls = "".join(
        f"  x += f{rng.randrange(files)}_{rng.randrange(FUNCTIONS_PER_FILE)}(in + t, n, x);\n"
        for _ in range(5)
    )
    return (
        f"KERNEL void k{number}(const float *in, float *out, int n) {{\n"
        f"  int t = THREAD;\n  float x = in[t];\n{calls}"
        "  if (x < 0) last_negative = t;\n  out[t] = x;\n}\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kernels", type=int, default=32)
    parser.add_argument("--shape", choices=["spread", "hub"], default="spread")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng = random.Random(args.seed)
    files = args.kernels if args.shape == "spread" else 2
    indices = range(FUNCTIONS_PER_FILE)
    args.folder.mkdir(parents=True, exist_ok=True)
    declarations = "".join(f"{signature(f, i)};\n" for f in range(files) for i in indices)
    (args.folder / "work.h").write_text(PRELUDE + declarations)
    include = '#include "work.h"\n'
    for file in range(files):
        state = "DEVICE unsigned last_negative;\n" if file == 0 else ""
        body = "".join(function(file, i, rng) for i in indices)
        (args.folder / f"lib{file}.c").write_text(include + state + body)
    for number in range(args.kernels):
        (args.folder / f"k{number}.c").write_text(include + kernel(number, files, rng))


if __name__ == "__main__":
    main()
