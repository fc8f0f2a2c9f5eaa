// C += A B through wmma, in each of its shapes. Every row or column is `stride` elements long.
#include <mma.h>

using namespace nvcuda::wmma;
namespace narrow = experimental::precision;

template <int M, int N, int K, class Factor, class Sum, class A = row_major, class B = col_major, class Stored = Factor>
__device__ void product(const void *a, const void *b, void *c, int stride, layout_t order) {
  fragment<matrix_a, M, N, K, Factor, A> left;
  fragment<matrix_b, M, N, K, Factor, B> right;
  fragment<accumulator, M, N, K, Sum> sums;
  load_matrix_sync(left, (const Stored *)a, stride);
  load_matrix_sync(right, (const Stored *)b, stride);
  load_matrix_sync(sums, (const Sum *)c, stride, order);
  mma_sync(sums, left, right, sums);
  for (Sum &each : sums.x) each = each + each;
  store_matrix_sync((Sum *)c, sums, stride, order);
}

#define FRAGMENTS(name, ...) \
  extern "C" __global__ void name(const void *a, const void *b, void *c, int stride, int in_columns) { \
    product<__VA_ARGS__>(a, b, c, stride, in_columns ? mem_col_major : mem_row_major); \
  }
