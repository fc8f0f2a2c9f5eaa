"""Code generation: turn each recipe into PTX and a cubin, or find them in the cache."""
