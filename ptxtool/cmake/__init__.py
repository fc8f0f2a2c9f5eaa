"""The Python side of the CMake modules in cmake/."""
