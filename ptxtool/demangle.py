"""Show C++ names as their authors wrote them."""

import ctypes
from functools import cache
from typing import Any


@cache
def _cxx_library() -> Any:
    return ctypes.CDLL("libstdc++.so.6")  # llvmlite needs it too


def demangle(name: str) -> str:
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
