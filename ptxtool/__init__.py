"""Compile, link and run NVIDIA device code through LLVM."""

__version__ = "0.1.0"
