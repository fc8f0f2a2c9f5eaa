"""The way out, for those of a compiler's errors that have one."""

import re

from ptxtool.driver.nvcc_flags import USE_NVCC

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
_ONLY_NVCC_TAKES = re.compile(
    r"error: (?:invalid % escape in inline assembly|invalid (?:in|out)put constraint"
    r"|initialization is not supported for __shared__|dynamic initialization is not supported for"
    r"|variable-sized object may not be initialized"
    r"|only nvcc knows|use of undeclared identifier '(?:__[a-z]|__NV_)"
    r"|reference to __(?:host|device)__ (?:function|variable)"
    r"|__\w+ (?:__device__ )?function '.*' cannot overload|no matching function for call to 'atomic"
    r"|(?:use|missing) '(?:template|typename)'|kernel function .* must be a free function)"
    r"""|error: expected '\)'\n.*"[=+]?[a-z]" *\("""  # no comma between the operands of an asm
    r"|note: candidate function not viable: call to __(?:host|device)__ function from"
)
_UNKNOWN_FLAG = re.compile(r"error: (?:unknown argument|unsupported option):? '(.+?)'")


def for_errors(log: str, *, cuda_through_clang: bool) -> list[str]:
    log = re.sub(r"\x1b\[[\d;]*[mK]", "", log)
    lines = []
    for header in (by_clang or by_gcc for by_clang, by_gcc in _MISSING_HEADER.findall(log)):
        for wheel in (wheel for start, wheel in _WHEELS.items() if re.match(start, header)):
            lines.append(
                f"note: <{header}> comes with 'pip install {wheel}', or with a CUDA toolkit;"
                " a CMake project then has to be configured again"
            )
    if cuda_through_clang and _ONLY_NVCC_TAKES.search(log):
        lines.append(f"note: nvcc accepts some code that clang does not; {USE_NVCC}")
    for flag in _UNKNOWN_FLAG.findall(log) if cuda_through_clang else ():
        lines.append(f"note: if {flag} is nvcc's, {USE_NVCC}")
    return lines
