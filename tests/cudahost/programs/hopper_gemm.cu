// CUTLASS's product with tensor copies, clusters and wgmma. Its status says whether it is right.
#include <cute/tensor.hpp>
#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/device/gemm_universal_adapter.h>
#include <cutlass/gemm/kernel/gemm_universal.hpp>

namespace arch = cutlass::arch;
namespace epilogues = cutlass::epilogue::collective;
namespace gemm = cutlass::gemm;
using cutlass::half_t, cutlass::layout::ColumnMajor, cutlass::layout::RowMajor;
using Block = cute::Shape<cute::_128, cute::_128, cute::_64>;
using Cluster = cute::Shape<cute::_2, cute::_1, cute::_1>;
using Epilogue = epilogues::CollectiveBuilder<arch::Sm90, arch::OpClassTensorOp, Block, Cluster, epilogues::EpilogueTileAuto,
    float, float, float, RowMajor, 4, float, RowMajor, 4, epilogues::EpilogueScheduleAuto>::CollectiveOp;
using Loop = gemm::collective::CollectiveBuilder<arch::Sm90, arch::OpClassTensorOp, half_t, RowMajor, 8, half_t, ColumnMajor, 8,
    float, Block, Cluster, gemm::collective::StageCountAutoCarveout<sizeof(Epilogue::SharedStorage)>,
    gemm::collective::KernelScheduleAuto>::CollectiveOp;
using Gemm = gemm::device::GemmUniversalAdapter<gemm::kernel::GemmUniversal<cute::Shape<int, int, int>, Loop, Epilogue>>;

static int element(unsigned index) { return index * 2654435761u >> 30; }

int main() {
  const int n = 512;
  half_t *a;
  float *c;
  void *workspace;
  if (cudaMallocManaged(&a, 2 * n * n) || cudaMallocManaged(&c, 4 * n * n) || cudaMalloc(&workspace, 1 << 24)) return 2;
  for (int i = 0; i < n * n; i++) a[i] = half_t(element(i));
  auto stride = cute::make_stride(int64_t(n), cute::_1{}, int64_t(0));
  Gemm::Arguments arguments{gemm::GemmUniversalMode::kGemm, {n, n, n}, {a, stride, a, stride}, {{1, 0}, c, stride, c, stride}};
  bool is_launched = Gemm().run(arguments, workspace) == cutlass::Status::kSuccess;
  if (cudaError_t error = cudaDeviceSynchronize(); error || !is_launched) return fputs(cudaGetErrorName(error), stderr), 1;
  for (int i = 0; i < n * n; i++) {
    int sum = 0;
    for (int k = 0; k < n; k++) sum += element(i / n * n + k) * element(i % n * n + k);
    if (c[i] != sum) return fprintf(stderr, "element %d is %g, not %d", i, c[i], sum), 1;
  }
}
