"""Resolve: choose definitions and archive members, find what the kernels reach, and name it."""
