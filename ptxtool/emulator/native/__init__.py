"""The emulator's compiled half, which is built from C at its first use and kept in the cache.

`threads/` schedules threads and serves what they wait for. `memory/` checks each access, and
`races/` finds those that nothing orders. The files that hot code inlines are kept as LLVM IR too.
"""

import ctypes
import os
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ptxtool.emulator import abi, host
from ptxtool.support.cache import Cache, digest, key_of
lazy from ptxtool.emulator.native.build import build

_HERE = Path(__file__).parent
_EXPORTED = re.compile(r"^(?:EXPORT|HOT) [^(]*?(\w+)\(", re.MULTILINE)


class Native(NamedTuple):
    library: ctypes.CDLL
    addresses: dict[str, int]  # of what generated code can call
    inlined: str


@cache
def native() -> Native:
    host.require_known()
    sources = {path: path.read_text() for path in sorted(_HERE.glob("**/*.[ch]"))}
    recipe = (Path(abi.__file__).read_text(), (_HERE / "build.py").read_text())
    key = key_of(digest("".join([*sources.values(), *recipe]).encode()), os.uname().machine)
    if (stored := Cache().get(key)) is None:
        Cache().put(key, stored := build([*sources]))
    inlined, _, code = stored.partition(b"\0")
    # Through memory, since the cache may be where nothing can be executed, or written.
    file = host.memory_file()
    with open(file, "wb", closefd=False) as writer:
        writer.write(code)
    library = ctypes.CDLL(f"/proc/self/fd/{file}")
    names = _EXPORTED.findall("".join(sources.values()))
    addresses = {name: ctypes.cast(library[name], ctypes.c_void_p).value or 0 for name in names}
    library.new_core.restype = ctypes.POINTER(abi.Core)
    return Native(library, addresses, inlined.decode())
