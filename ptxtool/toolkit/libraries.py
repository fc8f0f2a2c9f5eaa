"""nvlink and fatbinary as libraries, which is how CUDA 12's wheels have them. For workers only."""

import ctypes
from collections.abc import Sequence
from pathlib import Path
from typing import Any

_CUBIN = 1  # nvJitLink's kind of input


class _Session:
    """Both libraries work on a handle, and give a result's size before its bytes."""

    def __init__(self, path: Path, prefix: str) -> None:
        self._library, self._prefix = ctypes.CDLL(str(path)), prefix
        self.handle = ctypes.c_void_p()

    def function(self, name: str) -> Any:
        return getattr(self._library, self._prefix + name)

    def __call__(self, name: str, *arguments: object) -> int:
        return int(self.function(name)(self.handle, *arguments))

    def fetch(self, size_call: str, call: str) -> bytes | None:
        size = ctypes.c_size_t()
        if self(size_call, ctypes.byref(size)):
            return None
        room = ctypes.create_string_buffer(size.value)
        return None if size.value and self(call, room) else room.raw

    def close(self) -> None:
        self.function("Destroy")(ctypes.byref(self.handle))


def _strings(words: Sequence[str]) -> Any:
    return (ctypes.c_char_p * len(words))(*map(str.encode, words))


def link(library: Path, cubins: dict[str, bytes], flags: Sequence[str]) -> tuple[bytes | None, str]:
    """The cubin or None, and a log in nvlink's form."""
    linker, flags = _Session(library, "nvJitLink"), [*flags, "-no-cache"]
    failed = linker.function("Create")(ctypes.byref(linker.handle), len(flags), _strings(flags))
    for name, cubin in cubins.items():
        size = ctypes.c_size_t(len(cubin))
        failed = failed or linker("AddData", _CUBIN, cubin, size, name.encode())
    failed = failed or linker("Complete")
    linked = None if failed else linker.fetch("GetLinkedCubinSize", "GetLinkedCubin")
    logs = (linker.fetch(f"Get{kind}LogSize", f"Get{kind}Log") for kind in ("Error", "Info"))
    lines = b"\n".join(filter(None, logs)).replace(b"\0", b"").decode(errors="replace").splitlines()
    linker.close()
    return linked, "".join(f"nvlink {line}\n" for line in lines if line)


def pack(
    library: Path, images: Sequence[tuple[str, str, bytes]], flags: Sequence[str], for_the_jit: str
) -> tuple[bytes | None, str]:
    """Each image is an architecture such as `90a`, `elf` or `ptx`, and its bytes."""
    packer = _Session(library, "nvFatbin")
    count = ctypes.c_size_t(len(flags))
    failed = packer.function("Create")(ctypes.byref(packer.handle), _strings(flags), count)
    for arch, kind, data in images:
        if kind == "ptx":
            # It drops a .version that is on the first line.
            call, data, rest = "AddPTX", b"//\n%s\0" % data, [for_the_jit.encode()]
        else:
            call, rest = "AddCubin", []
        failed = failed or packer(call, data, ctypes.c_size_t(len(data)), arch.encode(), b"", *rest)
    packed = None if failed else packer.fetch("Size", "Get")
    packer.close()
    return packed, f"nvFatbin gave the status {failed}" if failed else ""
