"""What a CUDA host program pays for running on the emulator. Needs g++."""

import statistics
import tempfile
from pathlib import Path

from commands import CUDA, PTXTOOL, run

SOURCE = """\
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>
__global__ void count(int *p) { if (!threadIdx.x) ++*p; }
template <class F> void timed(F work) {
  auto start = std::chrono::steady_clock::now();
  work();
  printf("%f\\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}
int main(int, char **words) {
  int launches = atoi(words[1]), *p, seen;
  std::vector<char> host(atol(words[2]));
  cudaMalloc(&p, host.size() + sizeof seen);
  timed([&] { cudaMemcpy(p, host.data(), host.size(), cudaMemcpyHostToDevice); });
  cudaMemset(p, 0, sizeof seen);
  count<<<1, 32>>>(p);
  cudaDeviceSynchronize();
  timed([&] { for (int i = 0; i < launches; i++) count<<<1, 32>>>(p), cudaDeviceSynchronize(); });
  return cudaMemcpy(&seen, p, sizeof seen, cudaMemcpyDeviceToHost) || seen != launches + 1;
}
"""
LAUNCHES, GIGABYTE = 2000, 1 << 30


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "a.cu").write_text(SOURCE)
        run(["nvcc", "-O2", "a.cu", "-cudart=none", f"-L{CUDA}/lib", "-l:libcudart.so.13"], folder)

        def runs(launches: int, size: int, count: int) -> list:
            command = [PTXTOOL, "run", "--device=cpu", "./a.out", str(launches), str(size)]
            return [run(command, folder) for _ in range(count)]

        trivial = statistics.median(each.seconds for each in runs(0, 0, 7))
        launch = statistics.median(float(each.output.split()[1]) for each in runs(LAUNCHES, 0, 3))
        copies = runs(0, GIGABYTE, 3)
        copy = statistics.median(float(each.output.split()[0]) for each in copies)
    print("| work | figure |\n|---|---|")
    print(f"| a program with one launch, from start to end | {trivial:.2f} s |")
    print(f"| a launch, and the wait for it | {1000 * launch / LAUNCHES:.2f} ms |")
    print(f"| copying 1024 MB to the device | {copy:.2f} s |")
    print(
        f"| the larger of the two processes meanwhile | {max(e.megabytes for e in copies):.0f} MB |"
    )


if __name__ == "__main__":
    main()
