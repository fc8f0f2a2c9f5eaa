#error "<curand.h> comes with 'pip install nvidia-curand', or with a CUDA toolkit"
