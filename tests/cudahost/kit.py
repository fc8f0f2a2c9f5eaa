"""What the tests of host programs share."""

from pathlib import Path

from support import CUDA, run, system_tool

PROGRAMS = Path(__file__).parent / "programs"
SHARED = f"-L{CUDA / 'lib'}", "-l:libcudart.so.13"


def nvcc(source, output, *options, runtime=("-cudart=none", *SHARED)):
    system_tool("g++", "g++")
    found_by = (
        "-Xlinker",
        f"--disable-new-dtags,-rpath,{CUDA / 'lib'}",
    )  # which beats LD_LIBRARY_PATH
    run(CUDA / "bin/nvcc", "-lineinfo", source, "-o", output, *found_by, *runtime, *options)
    return output
