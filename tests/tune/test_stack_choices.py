"""Variables with an address that is known only at run time stay in registers."""

import random

import numpy as np

from ptxtool.run import Module

TYPES = "signed char", "short", "int", "float", "double"


def test_they_leave_the_stack_and_keep_their_values(project):
    rng = random.Random(0)
    cases = [(rng.choice(TYPES), rng.randrange(2, 5), rng.randrange(3)) for _ in range(12)]
    source = "".join(
        f"""extern "C" __global__ void k{number}(int *p, int to, int from) {{
          struct {{ {own} first, second; }} kept[{count}];
          for (int i = 0; i < {count}; i++) kept[i] = {{({own})p[i], ({own})p[i + 4]}};
          (kept + {shift % count})[to - {shift % count}].second = p[8];
          p[0] = kept[from].second, p[1] = kept[from].first;
        }}"""
        for number, (own, count, shift) in enumerate(cases)
    )
    image = project.link("k.ptx", project.compile("k.cu", source))
    assert ".local" not in image.read_text()
    with Module(image, device="cpu") as module:
        for number, (_, count, _) in enumerate(cases):
            for to, at in np.ndindex(count, count):
                values = np.arange(10, 19, dtype=np.int32)
                module.launch(f"k{number}", values, to, at)
                assert list(values[:2]) == [18 if to == at else 14 + at, 10 + at]


def test_so_do_structures_that_a_reference_chooses_among(project):
    source = """
      struct Best { float value; long place; };
      __device__ const Best &least(const Best &a, const Best &b) {
        if (a.value < b.value) return a;
        if (b.value < a.value) return b;
        return a.place < b.place ? a : b;
      }
      extern "C" __global__ void k(const float *in, long *out, int n) {
        Best best{in[0], 0}, other{in[1], 1};
        for (int i = 2; i < n; i++) {
          Best next{in[i], i}, &changed = i % 3 ? best : other;
          changed = least(changed, next);
        }
        *out = least(best, other).place;
      }"""
    image = project.link("k.ptx", project.compile("k.cu", source))
    assert ".local" not in image.read_text()
    with Module(image, device="cpu") as module:
        for seed in range(10):
            values, out = np.random.default_rng(seed).integers(0, 9, 20), np.zeros(1, np.int64)
            module.launch("k", values.astype(np.float32), out, len(values))
            assert out[0] == values.argmin()
