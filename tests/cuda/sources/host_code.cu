#include <bits/stdc++.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <getopt.h>
#include <omp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

using namespace std;

struct Counting : streambuf {
  int count = 0;
  int overflow(int c) override { return count++, c; }
};

__global__ void square(int *value) { *value *= *value; }

int main(int argc, char **argv) {
  unique_ptr<void, decltype(&free)> memory(malloc(16), free);
  Counting counting;
  ostream(&counting) << max(1, argc) << min(2.0f, 1.0) << isfinite(1.0);
  thread([&] { ifstream(filesystem::path(argv[1]) / "input"); }).join();
  try {
    square<<<1, 1>>>(static_cast<int *>(memory.get()));
    return regex_match(argv[0], regex("a*")) + omp_get_max_threads() + getpid();
  } catch (const exception &error) {
    cerr << error.what();
  }
}
