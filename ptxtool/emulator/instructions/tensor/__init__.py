"""Tensor cores. `layouts` says which lane holds which element, `tables` hands that to the C that
computes, and `products` and `moves` are the instructions."""

from ptxtool.emulator.instructions.tensor import moves, products  # noqa: F401
