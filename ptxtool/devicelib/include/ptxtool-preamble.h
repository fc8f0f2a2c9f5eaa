// CUDA's own headers are precompiled from this file.
