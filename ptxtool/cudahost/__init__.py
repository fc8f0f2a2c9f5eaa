"""Runs a host program that uses CUDA where there is no GPU.

`program` starts it with stand-ins for libcuda and libcudart, which `libraries` generates from the
table in `calls/`. They only forward each call, through a pair of pipes for each thread. `server`
answers, reading and writing the program's memory through a `channel`, and each `process` of the
program has a context of the emulator's.
"""
