#error "<cublas_v2.h> comes with 'pip install nvidia-cublas', or with a CUDA toolkit"
