// The prelude, which every .cu file gets, has what kernels use from this header.
