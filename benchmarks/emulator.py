"""The emulator's speed: a trivial test from start to end, and compute loops against the host.

Run it with `python benchmarks/emulator.py`. A loop's time is that of the whole command, start-up
and JIT included, and its peer is the same source built by `cc -O2`.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

PTXTOOL = [sys.executable, "-m", "ptxtool"]
REPEATS = 3
HEADERS = "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
TRIVIAL = 'int main(int argc, char **argv) { assert(argc); printf("%s %d\\n", "ok", argc); }'
LOOPS = {
    "integer hash": """
int main(int argc, char **argv) {
  unsigned long x = argc, sum = 0;
  for (long i = 0; i < 1000000000; i++) { x ^= x << 13; x ^= x >> 7; x ^= x << 17; sum += x; }
  printf("%lu\\n", sum);
}""",
    "Mandelbrot set": """
int main(int argc, char **argv) {
  long total = 0;
  for (int row = 0; row < 1500; row++)
    for (int column = 0; column < 1500; column++) {
      double a = column / 600.0 - 2, b = row / 600.0 - 1.25 * argc, x = 0, y = 0;
      int n = 0;
      for (; n < 1000 && x * x + y * y < 4; n++) {
        double next = x * x - y * y + a;
        y = 2 * x * y + b, x = next;
      }
      total += n;
    }
  printf("%ld\\n", total);
}""",
    "matrix product": """
int main(int argc, char **argv) {
  int n = 300 * argc;
  float *a = malloc(4 * n * n), *b = malloc(4 * n * n), *c = malloc(4 * n * n);
  for (int i = 0; i < n * n; i++) a[i] = i % 7, b[i] = i % 5;
  for (int round = 0; round < 60; round++, a[round] = (int)c[round] % 9)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        float sum = 0;
        for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
        c[i * n + j] = sum;
      }
  printf("%.0f\\n", c[n / 2]);
}""",
    "sieve of primes": """
static char composite[1000000];
int main(int argc, char **argv) {
  long count = 0;
  for (int round = 0; round < 400; round++)
    for (int i = 2; i < 1000000 * argc; i++) {
      if (composite[i]) continue;
      count++;
      for (int j = 2 * i; j < 1000000; j += i) composite[j] = 1;
    }
  printf("%ld\\n", count);
}""",
    "vectorised on the host": """
unsigned a[4096], b[4096];
int main(int argc, char **argv) {
  for (int i = 0; i < 4096; i++) b[i] = i * argc;
  for (int round = 0; round < 300000; b[round & 4095] ^= round, round++)
    for (int i = 0; i < 4096; i++) a[i] = a[i] * 3 + b[i];
  printf("%u\\n", a[77]);
}""",
    "recursive calls": """
__attribute__((noinline)) long paths(int x, int y) {
  return x && y ? paths(x - 1, y) * 3 % 1000003 + paths(x, y - 1) % 7 : 1;
}
int main(int argc, char **argv) { printf("%ld\\n", paths(15 * argc, 15)); }""",
}


def best_time(command: list[str]) -> tuple[float, bytes]:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        times.append(time.perf_counter() - start)
    return min(times), output


def measure(text: str, build_type: str, folder: Path) -> tuple[float, float]:
    """Seconds on the emulator and on the host."""
    source, code, program, host = (str(folder / name) for name in ("a.c", "a.o", "a.fatbin", "a"))
    Path(source).write_text(HEADERS + text)
    policy, exact = ["--build-type", build_type], "-ffp-contract=off"
    subprocess.run([*PTXTOOL, "compile", source, "-o", code, *policy, "--", exact], check=True)
    subprocess.run([*PTXTOOL, "link", code, "-o", program, *policy], check=True)
    subprocess.run(["cc", "-O2", exact, source, "-o", host], check=True)
    emulated, output = best_time([*PTXTOOL, "run", "--device=cpu", program])
    native, expected = best_time([host])
    if output != expected:
        sys.exit(f"the emulator printed {output!r}, and the host {expected!r}")
    return emulated, native


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        for build_type in "Release", "Debug":
            seconds, _ = measure(TRIVIAL, build_type, Path(name))
            print(f"{'trivial test, ' + build_type:24}{seconds:6.2f} s")
        for title, text in LOOPS.items():
            emulated, native = measure(text, "Release", Path(name))
            print(f"{title:24}{emulated:6.2f} s, {emulated / native:.2f} times the host's time")


if __name__ == "__main__":
    main()
