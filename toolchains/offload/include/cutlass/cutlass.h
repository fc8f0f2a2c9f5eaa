#error "<cutlass/cutlass.h> comes with 'pip install nvidia-cutlass', or with a CUDA toolkit"
