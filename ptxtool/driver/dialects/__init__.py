"""Flags as users write them, for clang or for nvcc, and what they mean to each tool."""
