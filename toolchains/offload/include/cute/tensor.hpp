#error "<cute/tensor.hpp> comes with 'pip install nvidia-cutlass', or with a CUDA toolkit"
