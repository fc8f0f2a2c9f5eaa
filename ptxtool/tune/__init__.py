"""What makes right code fast. benchmarks/kernel_shapes.py compares the result with nvcc's."""
