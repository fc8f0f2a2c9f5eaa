"""The device link of the CUDA and OpenMP programs that the user's own clang builds.

clang runs `ptxtool offload-link` in place of its linker wrapper. We link the device code that the
command's files carry. CUDA's image is registered as in any other build; OpenMP's go to the real
wrapper, which knows that runtime.
"""
