"""Show C++ names as their authors wrote them."""

import ctypes
import re
from functools import cache
from typing import Any

# What makes a static CUDA symbol's name unique: nvcc's comes before it, and clang's after.
_UNIQUE = re.compile(r"^__nv_static_\d+_\w+?_(?=_Z)|(?:__intern__|__static__)\w+$")


@cache
def _cxx_library() -> Any:
    return ctypes.CDLL("libstdc++.so.6")  # llvmlite needs it too


def demangle(name: str) -> str:
    name = _UNIQUE.sub("", name)
    if not name.startswith("_Z"):
        return name
    function = _cxx_library()["__cxa_demangle"]
    function.restype = ctypes.c_void_p
    address = function(name.encode(errors="replace"), None, None, None)
    if not address:
        return name
    readable = ctypes.string_at(address).decode(errors="replace")
    _cxx_library().free(ctypes.c_void_p(address))
    return readable
