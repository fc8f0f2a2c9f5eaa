"""Small arrays with an index that is known only at run time stay in registers."""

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
