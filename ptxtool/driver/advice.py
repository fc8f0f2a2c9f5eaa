"""The way out, for those of a compiler's errors that have one."""

import re

from ptxtool.driver.passes.outcome import plain

_WHEELS = {
    r"curand": "nvidia-curand",
    r"cublas": "nvidia-cublas",
    r"cutlass/|cute/": "nvidia-cutlass",
    r"cusparse": "nvidia-cusparse",
    r"cusolver": "nvidia-cusolver",
    r"cufft": "nvidia-cufft",
    r"npp": "nvidia-npp",
    r"nvrtc": "nvidia-cuda-nvrtc",
    r"nvtx3/": "nvidia-nvtx",
    r"cuda_?[pP]rofiler": "nvidia-cuda-profiler-api",
    r"cub/|thrust/|cuda/|nv/": "nvidia-cuda-cccl",
}
_MISSING_HEADER = re.compile(r"fatal error: (?:'(.+)' file not found|(.+): No such file)")


def for_errors(log: str) -> list[str]:
    headers = (by_clang or by_gcc for by_clang, by_gcc in _MISSING_HEADER.findall(plain(log)))
    return [
        f"note: <{header}> comes with 'pip install {wheel}', or with a CUDA toolkit;"
        " a CMake project then has to be configured again"
        for header in headers
        for start, wheel in _WHEELS.items()
        if re.match(start, header)
    ]
