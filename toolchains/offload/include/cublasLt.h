#error "<cublasLt.h> comes with 'pip install nvidia-cublas', or with a CUDA toolkit"
