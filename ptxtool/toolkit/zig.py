"""Where the Zig wheel keeps the headers and sources of musl and libc++."""

from functools import cache
from pathlib import Path

from ptxtool.support.errors import InputError, message
from ptxtool.support.files import package_folders


@cache
def zig_lib() -> Path:
    for folder in package_folders("ziglang"):
        return folder / "lib"
    raise InputError(message("the device C library's sources are missing", "pip install ziglang"))
