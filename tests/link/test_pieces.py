"""A large file is simplified in pieces. It means the same, and an edit repeats only one piece."""

import json
import random

import pytest
from nvcc_support import ARCH, RUNNABLE, Folder
from reading import source_lines

START = """#include <cstdio>
#include <cstdint>
template <int N, int K> __device__ unsigned mixed(unsigned x) {
  if constexpr (N == 0) return x; else return mixed<N - 1, K>(x * 33 + (x >> 7) + N + K);
}
static __device__ unsigned counter = 1;
__device__ unsigned visible = 2;
__constant__ unsigned factors[2] = {3, 5};
static __device__ const unsigned table[4] = {7, 11, 13, 17};
static __device__ unsigned next() { static unsigned last; return last += 19; }
inline __device__ unsigned &kept() { static unsigned value = 23; return value; }
__device__ unsigned strong(unsigned x) { return x + counter++; }
static __device__ __noinline__ unsigned apart(unsigned x) { return x ^ visible++; }
static __device__ unsigned odd(unsigned x) { return x < 2 ? x : odd(x / 2) + odd(x / 5); }
static __device__ const char *name() { return "name"; }
static __device__ unsigned *scratch() { __shared__ unsigned words[2]; return words; }
__device__ unsigned (*chosen)(unsigned) = apart;
__device__ const char *first_name;
namespace { struct Shape { __device__ virtual unsigned sides() { return 29; } }; }
__device__ Shape *shape;
__global__ void start() { first_name = name(), shape = new Shape; }
"""
USES = [
    "counter++",
    " visible += 3",
    " factors[x & 1]",
    " table[x & 3]",
    " next()",
    " ++kept()",
    " strong(x)",
    " apart(x)",
    "\n    odd(x & 63)",
    " chosen(x)",
    " chosen == apart",
    " first_name == name()",
    " shape->sides()",
    "\n    (scratch()[x & 1] = x, scratch()[x & 1])",
]


def source(seed, count=8):
    rng, text, launches = random.Random(seed), START, ""
    for n in range(count):
        uses = "".join(f"  x += {each.strip()};\n" for each in rng.sample(USES, 5))
        kind = rng.choice(["", "static ", "template <int = 0> "])
        text += f"{kind}__global__ void k{n}(unsigned x) {{\n{uses}"
        text += f'  printf("%u\\n", mixed<90, {n}>(x + 100{n}));\n}}\n'
        launches += f"k{n}<<<1, 1>>>({n}); "
    return f"{text}int main() {{ start<<<1, 1>>>(); {launches * 2} cudaDeviceSynchronize(); }}\n"


def simplified(folder):
    events = json.loads((folder / "trace.json").read_text())["traceEvents"]
    return sum(each["name"] == "simplify" for each in events)


@pytest.mark.parametrize("seed", range(3))
def test_kernels_still_share_their_variables_and_addresses(tmp_path, seed):
    folder, flags = Folder(tmp_path), [ARCH, RUNNABLE, "-w", "k.cu", *["-rdc=true"] * (seed % 2)]
    folder.write("k.cu", source(seed))
    options = "--time-trace=trace.json", "--no-cache", "--suppress-stack-size-warning"
    folder.nvcc(*flags, "--front-end=clang", *(f"-Xptxtool={each}" for each in options))
    assert simplified(tmp_path) > 4
    folder.nvidias(*(each for each in flags if "rdc" not in each), "-G", "-o", "nvccs")
    printed = folder.output_of()
    assert printed == folder.output_of("nvccs") and len(printed.split()) == 16


def test_an_edit_repeats_one_piece_and_a_new_line_none(project):
    def linked(text, *options):
        built = project.compile("k.cu", text, "--arch=80", "--", "-w")
        image = project.link("k.cubin", built, "--time-trace=trace.json", *options)
        return image.read_bytes(), simplified(project.folder), source_lines(image)

    text = source(5).partition("int main")[0].replace("static __global__", "__global__")
    text = text.replace("template <int = 0> ", "")
    linked(text)
    edited = text.replace("x + 1003", f"x + {random.randrange(1 << 30)}")
    _, count, before = linked(edited)
    assert count == 1
    data, count, after = linked(f"\n\n{edited}")
    assert count == 0 and before != after
    assert linked(f"\n\n{edited}", "--no-cache")[0] == data
    lines = [n for n, each in enumerate(f"\n\n{edited}".split("\n"), 1) if "printf(" in each]
    assert {("k.cu", n) for n in lines} <= set(after)
