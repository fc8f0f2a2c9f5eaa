// One mma instruction each, with the operands laid out by CUTLASS. Matrices are in rows, and B is
// transposed. The test appends an ATOM line for each instruction.
#include <cute/tensor.hpp>

using namespace cute;

template <class Fragment, class Part> __device__ void convert_into(Fragment &fragment, const Part &part) {
  using Element = typename Fragment::value_type;
  for (int i = 0; i < size(part); i++)
    if constexpr (sizeof_bits_v<Element> < 8) fragment(i) = Element(int(part(i)));
    else fragment(i) = Element(float(part(i)));
}

template <class Operation, int ACROSS> __device__ void multiply(const double *a, const double *b, double *c) {
  auto mma = make_tiled_mma(Operation{}, Layout<Shape<Int<ACROSS>, Int<ACROSS>>>{});
  auto [m, n, k] = tile_shape(mma);
  auto own = mma.get_slice(threadIdx.x);
  auto part_a = own.partition_A(make_tensor(a, make_shape(m, k), LayoutRight{}));
  auto part_b = own.partition_B(make_tensor(b, make_shape(n, k), LayoutRight{}));
  auto part_c = own.partition_C(make_tensor(c, make_shape(m, n), LayoutRight{}));
  auto left = own.make_fragment_A(part_a);
  auto right = own.make_fragment_B(part_b);
  auto sums = own.make_fragment_C(part_c);
  convert_into(left, part_a), convert_into(right, part_b), convert_into(sums, part_c);
  gemm(mma, left, right, sums);
  for (int i = 0; i < size(sums); i++) part_c(i) = double(sums(i));
}

#define ATOM(Operation, ACROSS) \
  extern "C" __global__ void with_##Operation(const double *a, const double *b, double *c) { multiply<Operation, ACROSS>(a, b, c); }
