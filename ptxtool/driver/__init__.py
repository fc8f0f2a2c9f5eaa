"""Compile: one source becomes one object, through clang or nvcc."""
