"""Code that only moved is not compiled again, and its line table is right."""

import json
import random
import re

import pytest
from reading import cuobjdump, elf
from support import CUDA, run

# nvdisasm takes equal numbers in two files for one line, so the header starts late.
HEADER = (
    "\n" * 503
    + """\
__device__ inline float twice(float x) {
  asm volatile("add.f32 %0, %0, %0;" : "+f"(x));
  return x;
}
template <class F> __device__ float call(F f) { return f(); }
"""
)
SOURCE = """\
#include "twice.h"
__device__ __noinline__ float apart(float *p) {
  return twice(p[3]);
}
""" + "".join(
    f"""\
extern "C" __global__ void k{n}(float *p, int count) {{
  float x = call([&] {{ return twice(*p); }});
  for (int i = 0; i < count; i++)
    x = x * {n + 2} + p[i];
  if (x < 0)
    printf("negative in {n}");
  *p = x + apart(p);
}}
"""
    for n in range(3)
)


def listing(cubin):
    """Every instruction, with the place that NVIDIA's disassembler gives it."""
    text = run(CUDA / "bin" / "nvdisasm", "--print-code", "--print-line-info", cubin).stdout
    return re.findall(r"//## File.*|/\*[0-9a-f]{4}\*/.*", text)


def contents(cubin):
    return {section.name: section.data() for section in elf(cubin).iter_sections()}


class Builder:
    def __init__(self, project, *flags, arch=80):
        self.project, self.flags, self.arch = project, flags, f"--arch={arch}"

    def __call__(self, source=SOURCE, header=HEADER, output="k.cubin", *more):
        """The output, and how often ptxas ran for it."""
        self.project.write("twice.h", header)
        built = self.project.compile("k.cu", source, self.arch, "--", *self.flags)
        env = {"PTXTOOL_CACHE_DIR": self.project.folder / "cache"}
        options = self.arch, "--partition-size=1", "--time-trace=trace.json", *more
        image = self.project.link(output, built, *options, env=env)
        events = json.loads((self.project.folder / "trace.json").read_text())["traceEvents"]
        return image, sum(event["name"] == "compile" and event["tid"] > 0 for event in events)


def spread_out(text, rng):
    """The text with blank lines in it, and where each line has gone."""
    lines, moved = [], {}
    for number, line in enumerate(text.splitlines(), 1):
        lines += [""] * rng.choice([0, 0, 1, 70, 9000]) + [line]
        moved[number] = len(lines)
    return "\n".join(lines), moved


@pytest.mark.parametrize("arch", [75, 100])
def test_each_instruction_moves_with_its_line(project, arch):
    build, rng = Builder(project, arch=arch), random.Random(arch)
    image, compiled = build()
    before, sections = listing(image), contents(image)
    assert compiled > 2
    assert {("k.cu", "8"), ("k.cu", "27"), ("twice.h", "505")} <= {
        *re.findall(r'([\w.]+)", line (\d+)', "".join(before))
    }
    (source, in_source), (header, in_header) = spread_out(SOURCE, rng), spread_out(HEADER, rng)
    image, compiled = build(source, header)
    assert compiled == 0
    changed = {name for name, data in contents(image).items() if data != sections[name]}
    # For newer GPUs, nvlink writes the table anew from the second copy's.
    assert changed == {".debug_line", *[".nv.merc.debug_line", ".rela.debug_line"] * (arch > 90)}

    def moved(place):
        return f'{place[1]}", line {({"k.cu": in_source, "twice.h": in_header}[place[1]])[int(place[2])]}'

    assert listing(image) == [re.sub(r'(k\.cu|twice\.h)", line (\d+)', moved, x) for x in before]
    assert image.read_bytes() == build(source, header, "fresh.cubin", "--no-cache")[0].read_bytes()


def test_the_line_table_is_what_ptxas_makes_of_the_ptx(project):
    build = Builder(project)
    build()
    build("\n" * 40 + SOURCE, HEADER, "k.cubin", "--save-temps=temps")
    saved = sorted(project.folder.glob("temps/*.ptx"))
    assert "line: 48," in "".join(each.with_suffix(".final.ll").read_text() for each in saved)
    for ptx in saved:
        run(CUDA / "bin/ptxas", "-arch=sm_80", "-c", "-lineinfo", ptx, "-o", project.folder / "own")
        places = [
            {line for line in listing(cubin) if line.startswith("//")}
            for cubin in (project.folder / "own", ptx.with_suffix(".cubin"))
        ]
        assert places[0] == places[1]


def test_ptx_in_a_fatbin_has_the_new_lines(project):
    build = Builder(project)
    build(SOURCE, HEADER, "k.fatbin")
    image, compiled = build("\n" * 1000 + SOURCE, HEADER, "k.fatbin")
    lines = {int(n) for n in re.findall(r"\.loc\s+\d+ (\d+)", cuobjdump("-ptx", image))}
    assert compiled == 0
    assert {505, 1008, 1027} <= lines
    assert max(lines) <= 1028


def test_lines_too_high_for_stand_ins_are_right_too(project):
    build = Builder(project, "-gline-tables-only")
    for first in 5_000_000, 6_000_000:
        image, _ = build(f"#line {first}\n{SOURCE}")
        assert f"line {first + 7}" in "".join(listing(image))


def test_a_new_string_leaves_the_kernels_after_it_alone(project):
    build = Builder(project)
    build()
    assert build(SOURCE.replace("  float x =", '  printf("first");\n  float x =', 1))[1] == 1
