"""Architectures, drivers, this machine's GPUs, and what fits on one."""
