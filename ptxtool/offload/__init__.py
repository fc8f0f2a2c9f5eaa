"""The device link of clang's CUDA and OpenMP programs.

clang runs `ptxtool offload-link` in place of its linker wrapper. We link the device code that the
command's files carry, and hand the images to the real wrapper, which registers them with the
host's runtime and runs the host's linker.
"""
