"""The runs of a compiler that one source takes: for each GPU, and for the host."""
