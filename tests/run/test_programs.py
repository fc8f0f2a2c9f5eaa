"""Whole programs, built by ptxtool, against the host compiler's build of the same source."""

import pytest
from run.generator import program
from run.kit import SOURCES
from support import DEVICES, run, system_tool

BUILD_TYPES = pytest.mark.parametrize("build_type", ["Debug", "Release"])


@DEVICES
@BUILD_TYPES
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.gpu_kit("library")
def test_random_program(project, seed, build_type, device):
    built = project.program("random.c", program(seed), "-ffp-contract=off", build_type=build_type)
    expected = project.host_output("random.c", "-ffp-contract=off")
    assert len(set(expected.splitlines())) > 100
    assert project.ptxtool("run", "--device", device, built).stdout == expected


@BUILD_TYPES
@pytest.mark.gpu_kit("library")
def test_features_and_endings(project, build_type):
    source = (SOURCES / "features.cpp").read_text()
    built = project.program("features.cpp", source, "-UNDEBUG", "-w", build_type=build_type)
    run(system_tool("c++", "g++"), "features.cpp", "-o", "host", cwd=project.folder)
    for ending, status in {"return": 300 % 256, "exit": 3, "abort": 134, "assert": 134}.items():
        arguments, env = [ending, "two words", "", "--threads", "é"], {"GREETING": "a=b"}
        host = run(project.folder / "host", *arguments, env=env, status=None)
        device = project.ptxtool("run", "--device=cpu", built, *arguments, env=env, status=status)
        assert device.stdout == host.stdout
        assert device.stderr.startswith("to standard error\n")
    assert "features.cpp:" in device.stderr and 'strcmp(ending, "assert")' in device.stderr


GRID = """#include <gpuintrin.h>
#include <stdio.h>
#include <stdlib.h>
_Atomic int arrivals;
__attribute__((destructor)) void report(void) { printf("%d\\n", arrivals); }
int main(int argc, char **argv) {
  int everyone = __gpu_num_blocks(0) * __gpu_num_threads(0), order = ++arrivals;
  while (arrivals < everyone) {}
  if (argc == 1) return order == 5 ? 8 : order == 6;
  if (*argv[1] == 'x') exit(order == 70 ? 1 : order == 150 ? 8 : 0);
  if (order == 70) return ((volatile int *)malloc(8))[2];
  for (;;) __gpu_sync_threads();
}
"""


@BUILD_TYPES
def test_a_grid(project, build_type):
    built = project.program("grid.c", GRID, build_type=build_type)
    command = ["run", "--device=cpu", "--blocks=3", "--threads=50", built]
    assert project.ptxtool(*command, status=9).stdout == "150\n"
    assert project.ptxtool(*command, "x", status=9).stdout == "150\n"  # each exit ends one thread
    stderr = project.ptxtool(*command, "wild", status=1).stderr
    assert "invalid read of 4 bytes" in stderr and "grid.c:11:" in stderr


@BUILD_TYPES
@pytest.mark.gpu_kit("library")
def test_atomics_on_the_last_bytes_of_an_object(project, build_type):
    source = """#include <stdio.h>
      #include <stdlib.h>
      int main(void) {
        for (int size = 1; size < 8; size++) {
          _Atomic unsigned char *last = (_Atomic unsigned char *)calloc(size, 1) + size - 1;
          unsigned char expected = 6;
          *last += size, *last |= 16, *last &= 23, *last ^= 16;
          __c11_atomic_compare_exchange_strong(last, &expected, 0, 5, 5);
          printf("%d", __c11_atomic_exchange(last, 9, 5));
        }
      }"""
    built = project.program("bytes.c", source, build_type=build_type)
    assert project.ptxtool("run", "--device=cpu", built).stdout == "1234507"
