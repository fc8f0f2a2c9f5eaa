"""CUDA C++ as people write it. Each project is a mapping of file names to texts.

A kernel that can be edited has the constant EDITED in it.
"""

import re

EDITED = "1.25f"

_MATHS = """\
#pragma once
template <class T, int N> struct Vec {
  T v[N];
  template <class F> __device__ static Vec make(F f) {
    Vec r;
    for (int i = 0; i < N; i++) r.v[i] = f(i);
    return r;
  }
  __device__ Vec operator+(const Vec &o) const { return make([&](int i) { return v[i] + o.v[i]; }); }
  __device__ Vec operator-(const Vec &o) const { return make([&](int i) { return v[i] - o.v[i]; }); }
  __device__ Vec operator*(T s) const { return make([&](int i) { return v[i] * s; }); }
  __device__ T dot(const Vec &o) const {
    T sum = 0;
    for (int i = 0; i < N; i++) sum += v[i] * o.v[i];
    return sum;
  }
};
template <class T> __device__ T warp_sum(T x) {
  for (int step = 16; step; step /= 2) x += __shfl_xor_sync(~0u, x, step);
  return x;
}
template <class T> __device__ T block_sum(T x) {
  __shared__ T parts[32];
  x = warp_sum(x);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = x;
  __syncthreads();
  x = warp_sum(threadIdx.x % 32 < blockDim.x / 32 ? parts[threadIdx.x % 32] : T(0));
  __syncthreads();
  return x;
}
__device__ float activation(float x);
"""
_ACTIVATION = """\
#include "maths.cuh"
__device__ float activation(float x) { return 0.5f * x * (1 + tanhf(0.8f * (x + 0.045f * x * x * x))); }
"""
# Each is a template over a type and a size, with the parameters of its instances.
_KERNELS = {
    "product": (
        "const T *a, const T *b, T *c, int n",
        """__shared__ T left[16 * N][16], right[16][16];
  int row = blockIdx.y * 16 * N + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
  T sums[N] = {};
  for (int k = 0; k < n; k += 16) {
    for (int i = 0; i < N; i++) left[threadIdx.y + 16 * i][threadIdx.x] = a[(row + 16 * i) * n + k + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(k + threadIdx.y) * n + column];
    __syncthreads();
    for (int j = 0; j < 16; j++)
      for (int i = 0; i < N; i++) sums[i] += left[threadIdx.y + 16 * i][j] * right[j][threadIdx.x];
    __syncthreads();
  }
  for (int i = 0; i < N; i++) c[(row + 16 * i) * n + column] = activation(sums[i]) * FACTOR;""",
    ),
    "bodies": (
        "const T *places, T *forces, int n",
        """using V = Vec<T, N>;
  __shared__ V tile[128];
  int i = blockIdx.x * 128 + threadIdx.x;
  V own = ((const V *)places)[i], force = {};
  for (int first = 0; first < n; first += 128) {
    tile[threadIdx.x] = ((const V *)places)[first + threadIdx.x];
    __syncthreads();
#pragma unroll 4
    for (int j = 0; j < 128; j++) {
      V apart = tile[j] - own;
      T near = rsqrt(apart.dot(apart) + T(FACTOR));
      force = force + apart * (near * near * near);
    }
    __syncthreads();
  }
  ((V *)forces)[i] = force;""",
    ),
    "normalise": (
        "const T *in, const T *weights, T *out, int n",
        """const T *row = in + blockIdx.x * n;
  auto x = Vec<T, N>::make([&](int i) { return row[threadIdx.x + i * blockDim.x]; });
  T mean = block_sum(x.dot(Vec<T, N>::make([](int) { return T(1); }))) / n;
  x = x - Vec<T, N>::make([&](int) { return mean; });
  T scale = FACTOR / sqrt(block_sum(x.dot(x)) / n + T(1e-5));
  for (int i = 0; i < N; i++) {
    int at = threadIdx.x + i * blockDim.x;
    out[blockIdx.x * n + at] = exp(x.v[i] * scale * weights[at]);
  }""",
    ),
    "stencil": (
        "const T *in, const T *weights, T *out, int n",
        """int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  T sum = 0;
  for (int dy = -N / 2; dy <= N / 2; dy++)
    for (int dx = -N / 2; dx <= N / 2; dx++)
      sum += in[min(max(y + dy, 0), n - 1) * n + min(max(x + dx, 0), n - 1)] * weights[abs(dy) * N + abs(dx)];
  out[y * n + x] = activation(sum) * FACTOR;""",
    ),
}


def templates(scale: int) -> dict[str, str]:
    """40 kernels in five files, which share a header and a function."""
    files = {"maths.cuh": _MATHS, "activation.cu": _ACTIVATION}
    for file in range(5 * scale):
        text = '#include "maths.cuh"\n'
        for number, (name, (parameters, body)) in enumerate([*_KERNELS.items()] * 2):
            own, real = f"{name}{file}_{number}", "float" if number < 4 else "double"
            body = body.replace("FACTOR", EDITED if number == 1 else f"{2 + file}.5f")
            text += (
                f"template <class T, int N> __global__ void {own}({parameters}) {{\n  {body}\n}}\n"
            )
            instance = parameters.replace("T *", f"{real} *")
            text += f"template __global__ void {own}<{real}, {2 + file % 5}>({instance});\n"
        files[f"kernels{file}.cu"] = text
    return files


_CUB_STEPS = {
    "BlockReduce<T, 128>": "items[0] = Step(storage).Sum(items);",
    "BlockScan<T, 128>": "Step(storage).ExclusiveSum(items, items);",
    "BlockScan<T, 128, cub::BLOCK_SCAN_WARP_SCANS>": "Step(storage).InclusiveSum(items, items);",
    "BlockRadixSort<T, 128, 4>": "Step(storage).Sort(items);",
    "BlockMergeSort<T, 128, 4>": "Step(storage).Sort(items, cuda::std::less<T>());",
    "BlockExchange<T, 128, 4>": "Step(storage).BlockedToStriped(items, items);",
    "BlockAdjacentDifference<T, 128>": "Step(storage).SubtractLeft(items, items, cuda::std::minus<T>());",
}


def cub(scale: int) -> dict[str, str]:
    """One file of 21 kernels, on CUB's block algorithms."""
    text = "#include <cub/cub.cuh>\n"
    steps = [(t, *step) for t in ("float", "int", "double") for step in _CUB_STEPS.items()]
    for number, (own, algorithm, call) in enumerate(steps * scale):
        text += f"""extern "C" __global__ void step{number}({own} *data) {{
  using T = {own};
  using Step = cub::{algorithm};
  __shared__ Step::TempStorage storage;
  T items[4];
  cub::LoadDirectBlocked(threadIdx.x, data + blockIdx.x * 512, items);
  {call}
  items[1] *= {EDITED if number == 1 else f"{2 + number}.5f"};
  cub::StoreDirectBlocked(threadIdx.x, data + blockIdx.x * 512, items);
}}
"""
    return {"kernels0.cu": text}


_GEMMS = (
    "half_t, A, half_t, B, half_t, layout::RowMajor, float, arch::OpClassTensorOp, arch::Sm80,"
    " gemm::GemmShape<128, 128, 32>, gemm::GemmShape<64, 64, 32>, gemm::GemmShape<16, 8, 16>",
    "float, A, float, B, float, layout::RowMajor",
)


def cutlass(scale: int) -> dict[str, str]:
    """Two matrix products in a file, one of them on tensor cores."""
    files = {}
    for file in range(scale):
        text = "#include <cutlass/cutlass.h>\n#include <cutlass/gemm/device/gemm.h>\nusing namespace cutlass;\n"
        orders = ("layout::RowMajor", "layout::ColumnMajor")
        text += f"using A = {orders[file % 2]};\nusing B = {orders[1 - file // 2 % 2]};\n"
        for number, arguments in enumerate(_GEMMS):
            text += f"""using Gemm{number} = gemm::device::Gemm<{arguments}>::GemmKernel;
extern "C" __global__ void gemm{file}_{number}(Gemm{number}::Params params) {{
  extern __shared__ int storage[];
  params.output_op.alpha *= {EDITED if number == 1 else f"{2 + file}.5f"};
  Gemm{number}()(params, *reinterpret_cast<Gemm{number}::SharedStorage *>(storage));
}}
"""
        files[f"kernels{file}.cu"] = text
    return files


_HOST_SIDE = """\
#pragma once
#include <algorithm>
#include <chrono>
#include <iostream>
#include <map>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>
#include <cuda_runtime.h>
using Report = std::map<std::string, double>;
inline void check(cudaError_t status) {
  if (status) throw std::runtime_error(cudaGetErrorString(status));
}
template <class T> struct Buffer {
  T *data;
  size_t size;
  explicit Buffer(const std::vector<T> &values) : size(values.size()) {
    check(cudaMalloc(&data, size * sizeof(T)));
    check(cudaMemcpy(data, values.data(), size * sizeof(T), cudaMemcpyHostToDevice));
  }
  ~Buffer() { cudaFree(data); }
  std::vector<T> values() const {
    std::vector<T> result(size);
    check(cudaMemcpy(result.data(), data, size * sizeof(T), cudaMemcpyDeviceToHost));
    return result;
  }
};
template <class T> std::vector<T> random_values(size_t size) {
  std::mt19937 generator(size);
  std::vector<T> values(size);
  std::generate(values.begin(), values.end(), [&] { return std::uniform_real_distribution<T>()(generator); });
  return values;
}
"""
_LAUNCH = """  {{
    Buffer<{real}> in(random_values<{real}>(n * n)), other(random_values<{real}>(n * n)), out(std::vector<{real}>(n * n));
    auto start = std::chrono::steady_clock::now();
    {kernel}<<<dim3(n / 128, n / 128), 128>>>({arguments}, n);
    auto values = out.values();
    report["{kernel}"] = std::accumulate(values.begin(), values.end(), 0.0);
    std::cout << "{kernel}: " << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() << '\\n';
  }}
"""


def _main(count: int) -> str:
    declared = "".join(f"void run{file}(Report &, int);\n" for file in range(count))
    calls = "".join(f"  run{file}(report, n);\n" for file in range(count))
    return f"""#include "host.h"
{declared}int main(int count, char **words) {{
  int n = count > 1 ? std::stoi(words[1]) : 256;
  Report report;
{calls}  for (auto &[name, value] : report) std::cout << name << ' ' << value << '\\n';
}}
"""


def application(scale: int) -> dict[str, str]:
    """The templates, each with host code that fills its buffers, launches it and reports."""
    files = templates(scale)
    del files["activation.cu"]
    inline = _ACTIVATION.partition("\n")[2].replace("__device__", "__device__ inline")
    files["maths.cuh"] = _MATHS.replace("__device__ float activation(float x);\n", inline)
    for file in range(5 * scale):
        text, launches = files[f"kernels{file}.cu"], ""
        for kernel, real, parameters in re.findall(r"void (\w+<(\w+), \d>)\((.*)\)", text):
            buffers = ["in.data", "other.data"][: parameters.count("const")]
            launches += _LAUNCH.format(
                kernel=kernel, real=real, arguments=", ".join([*buffers, "out.data"])
            )
        files[f"kernels{file}.cu"] = (
            f'#include "host.h"\n{text}void run{file}(Report &report, int n) {{\n{launches}}}\n'
        )
    return files | {"host.h": _HOST_SIDE, "main.cu": _main(5 * scale)}


def thrust(scale: int) -> dict[str, str]:
    """Files that each have a kernel of their own, and sort, scan and reduce with Thrust."""
    algorithms = "device_vector", "reduce", "scan", "sort", "transform"
    includes = "".join(f"#include <thrust/{each}.h>\n" for each in algorithms)
    files = {"host.h": _HOST_SIDE + includes, "main.cu": _main(2 * scale)}
    for file in range(2 * scale):
        real = ("float", "double")[file % 2]
        files[f"kernels{file}.cu"] = f"""#include "host.h"
__global__ void smooth{file}(const {real} *in, {real} *out, int n) {{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > 0 && i + 1 < n) out[i] = (in[i - 1] + in[i] + in[i + 1]) * {EDITED};
}}
void run{file}(Report &report, int n) {{
  thrust::device_vector<{real}> values = random_values<{real}>(n), smoothed(n);
  smooth{file}<<<(n + 127) / 128, 128>>>(values.data().get(), smoothed.data().get(), n);
  thrust::sort(smoothed.begin(), smoothed.end());
  thrust::inclusive_scan(smoothed.begin(), smoothed.end(), values.begin());
  report["sum{file}"] = thrust::reduce(values.begin(), values.end());
}}
"""
    return files
