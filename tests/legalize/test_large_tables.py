"""Tables that go around LLVM keep their values."""

import random

import numpy as np
import pytest
from support import DEVICES

from ptxtool.run import Module

COUNT = 90_001


def numbers(seed, low, high, count=COUNT):
    rng = random.Random(seed)
    return [rng.randrange(low, high) for _ in range(count)]


def listed(values):
    return ",".join(map(str, values))


@pytest.mark.parametrize("build_type", ["Debug", "Release"])
def test_a_program_reads_them_as_the_host_does(project, build_type):
    pairs = ",".join(f"{{{n % 100},{n}.5}}" for n in numbers(3, 0, 1 << 20, 30_000))
    source = f"""#include <stdio.h>
      static const int words[] = {{{listed(numbers(1, -(1 << 31), 1 << 31))}}};
      static const int twin[] = {{{listed(numbers(2, -(1 << 31), 1 << 31))}}};
      const float reals[][2] = {{{listed(n / 8 for n in numbers(4, -9999, 9999, 60_000))}}};
      const struct {{ char tag; double value; }} pairs[] = {{{pairs}}};
      const unsigned char bytes[] = {{{listed(numbers(5, 0, 256, 500_001))}}};
      static const int hidden[] = {{{listed(numbers(6, 0, 1 << 31))}}};
      extern const int second_name[{COUNT}] __attribute__((alias("hidden")));
      int main(void) {{
        unsigned sum = words[7] + second_name[9];
        for (int i = 0; i < {COUNT}; i++) sum = sum * 33 + words[i] - twin[i] + second_name[i];
        for (int i = 0; i < 30000; i++) sum = sum * 33 + (int)(reals[i][1] * 8) + pairs[i].tag + (int)pairs[i].value;
        for (int i = 0; i < sizeof bytes; i++) sum = sum * 33 + bytes[i];
        printf("%u", sum);
      }}"""
    image = project.program("a.c", source, "-w", build_type=build_type)
    assert project.ptxtool("run", "--device=cpu", image).stdout == project.host_output("a.c")


@DEVICES
def test_an_edit_of_one_number_is_seen_and_a_constructor_can_read_it(project, device):
    values, out = numbers(7, 0, 1 << 31), np.zeros(2, np.int32)
    for values[5], start in (1, "table[5]"), (2, "table[5]"), (3, "0"), (4, "0"):
        source = f"""extern const int table[] = {{{listed(values)}}};
          static int copy; static struct Start {{ Start() {{ if ({start}) copy = {start}; }} }} start;
          extern "C" [[clang::nvptx_kernel]] void k(int *p) {{ p[0] = table[5], p[1] = copy; }}"""
        with Module(project.link("k.fatbin", project.compile("k.cpp", source)), device=device) as m:
            m.launch("k", out)
        assert list(out) == [values[5], values[5] * (start != "0")]
