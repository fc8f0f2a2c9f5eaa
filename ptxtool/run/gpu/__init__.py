"""Runs an image on a GPU, through the CUDA driver. It needs neither LLVM nor a toolkit.

`context` is the device itself. `loading` and `room` prepare it, and `apart` keeps it in another
process, which a fault may take with it.
"""
