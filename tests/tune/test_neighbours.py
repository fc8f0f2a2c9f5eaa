"""Accesses share an address only where that cannot change which element they reach."""

import random
import re

import numpy as np
import pytest
from support import run

from ptxtool.run import Module

SIZE = 1 << 13
TYPES = "int", "unsigned", "long", "unsigned long", "short", "signed char", "unsigned char"
FORMS = (
    "({t})(a + {k})",
    "({t})(a + {k}) * b + c",
    "(({t})a + {k}) * ({t})b",
    "({t})(a * 16 + {k}) + (({t})(a * 16 + {k}) >> 3)",
    "(({t})((unsigned)big + 8 * {k}) >> 1 >> 24) + 200",
    "((long)(int)((unsigned)big + {k}) >> 22) + ({t}){k}",
    "({t})((unsigned)big + {k}u - big) * b",
    "(({t})(a - {k} * b) >> 1) + 300",
    "({t})(a * 4 | {k} % 4) * 4",
    "({t})(c - {k}) * ({t})b + 300",
)


@pytest.mark.parametrize("seed", range(2))
def test_they_read_what_the_host_reads(project, seed):
    rng, bodies = random.Random(seed), []
    for form in FORMS * 4:
        own, step = rng.choice(TYPES), rng.choice((1, 1, 3, 8))
        bodies.append([form.format(t=own, k=k * step) for k in range(6)])
    functions = "".join(
        f"BOTH void f{n}(const int *p, int *out, int a, int b, int c, int big) {{"
        + "".join(f"out[{k}] = p[{index}];" for k, index in enumerate(indices))
        + "}\n"
        for n, indices in enumerate(bodies)
    )
    calls = "".join(
        f"f{n}(TABLE + {SIZE // 2}, out + {6 * n}, a, b, c, big);" for n in range(len(bodies))
    )
    parameters, given = "int a, int b, int c, int big", (125, 3, 41, 2**31 - 3)
    source = f"""#define BOTH __device__
        {functions}
        extern "C" __global__ void in_global(const int *TABLE, int *out, {parameters}) {{ {calls} }}
        extern "C" __global__ void in_shared(const int *from, int *out, {parameters}) {{
          __shared__ int TABLE[{SIZE}];
          for (int i = 0; i < {SIZE}; i++) TABLE[i] = from[i];
          {calls}
        }}"""
    host = f"""#include <stdio.h>\n#define BOTH\n{functions}
        int TABLE[{SIZE}], out[{6 * len(bodies)}];
        void all({parameters}) {{ {calls} }}
        int main() {{
          for (int i = 0; i < {SIZE}; i++) TABLE[i] = i;
          all{given};
          for (int each : out) printf("%d ", each);
        }}"""
    checked = "-fsanitize=address,undefined", "-fno-sanitize-recover=all"
    run("c++", *checked, project.write("host.cpp", host), "-o", project.folder / "host")
    expected = list(map(int, run(project.folder / "host").stdout.split()))
    with Module(project.link("k.ptx", project.compile("k.cu", source)), device="cpu") as module:
        for kernel in "in_global", "in_shared":
            out = np.zeros(len(expected), np.int32)
            module.launch(kernel, np.arange(SIZE, dtype=np.int32), out, *given)
            assert list(out) == expected


def test_a_padded_row_has_one_address(project):
    source = """__global__ void k(int *p, int at) {
      __shared__ int tile[1056];
      for (int i = 0; i < 8; i++) { int place = at + 32 * i; tile[place + (place >> 5)] = p[i]; }
      __syncthreads();
      *p = tile[*p];
    }"""
    ptx = project.link("k.ptx", project.compile("k.cu", source)).read_text()
    bases = re.findall(r"st\.shared\S*\s+\[(%\w+)", ptx)
    assert len(bases) == 8 and len(set(bases)) == 1
