"""Compare two builds of the same kernels on what predicts their time on a GPU."""
