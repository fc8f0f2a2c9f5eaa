"""The device code that a program hands over: its PTX, and what a GPU would make of each kernel."""

import re
import struct
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ptxtool.cudahost.channel import Channel
from ptxtool.cudahost.status import Refusal
from ptxtool.formats import elf, fatbin
from ptxtool.formats.cubin import Kernel, read_cubin
from ptxtool.formats.ptx.merge import merge, with_lines_only
from ptxtool.formats.ptx.module import PtxModule
from ptxtool.formats.ptx.statements import without_comments
from ptxtool.support.cache import Cache
from ptxtool.support.errors import InputError, message
from ptxtool.target.arch import Arch
lazy from ptxtool.toolkit.assemble import Ptx, assembled_here
lazy from ptxtool.toolkit.cuda import find_toolkit

_WRAPPER = b"\xb1\x43\x62\x46"  # a compiler's record that points to a fatbin
_LINKED = 2  # its version
_TARGET = re.compile(rb"\.target\s+sm_(\d+)")
_HOW_TO_ADD_PTX = (
    "build it for an architecture with no '-real' after it, such as CMAKE_CUDA_ARCHITECTURES=80;"
    " with nvcc, add -gencode arch=compute_80,code=compute_80",
    "an OpenMP program needs pyptx_enable_offload_lto",
)


def code_at(channel: Channel, address: int, name: str) -> Code:
    """nvcc's device link makes no PTX, but its record lists the fatbins that went into it."""
    parts: list[Code] = []
    if channel.read(address, 4) == _WRAPPER:
        version, address, listed = channel.unpack("<4xIQQ", address)
        while version == _LINKED and (part := channel.unpack("<Q", listed + 8 * len(parts))[0]):
            parts.append(Code(_read_at(channel, part), name))
    return Code(_read_at(channel, address), name, parts)


def _read_at(channel: Channel, address: int) -> bytes:
    """A fatbin, a cubin or PTX, of which the program tells only the start."""
    magic = channel.read(address, 4)
    if magic == fatbin.MAGIC:
        return channel.read(address, sum(channel.unpack("<6xHQ", address)))
    if magic != elf.MAGIC:
        return channel.string(address)
    programs, sections, *sizes = channel.unpack("<32xQQ6x4H", address)
    size = max(programs + sizes[0] * sizes[1], sections + sizes[2] * sizes[3])
    cubin = channel.read(address, size)
    try:
        magic, length = channel.unpack(fatbin.TRAILER.format, address + size)
    except Refusal:
        return cubin
    return (
        channel.read(address, size + fatbin.TRAILER.size + length)
        if magic == fatbin.TRAILER_MAGIC
        else cubin
    )


def architectures_in(program: Path) -> list[int]:
    """Of the images that can be seen in a program's file."""
    data, found = program.read_bytes(), []
    for start in re.finditer(re.escape(fatbin.MAGIC + b"\1\0\x10\0"), data):
        (size,) = struct.unpack_from("<Q", data, start.end())
        found.append(Code(data[start.start() : start.end() + 8 + size], "").architecture)
    found += map(int, _TARGET.findall(data)) if not any(found) else ()
    return [each for each in found if each]


class Code:
    def __init__(self, data: bytes, name: str, parts: Sequence[Code] = ()) -> None:
        self._data, self.name, self._parts = data, name, parts

    @cached_property
    def _entries(self) -> list[fatbin.Entry]:
        """The oldest architecture's PTX has the fewest instructions that need the hardware."""
        if fatbin.is_fatbin(self._data):
            return sorted(fatbin.read_fatbin(self._data, self.name), key=lambda each: each.arch)
        cubin, ptx = (
            fatbin.without_trailer(self._data) if elf.is_cubin(self._data) else (b"", self._data)
        )
        target = _TARGET.search(ptx)
        arch, parts = int(target[1]) if target else 0, {"cubin": cubin, "ptx": ptx * bool(target)}
        return [fatbin.Entry(kind, arch, "", data, False) for kind, data in parts.items() if data]

    @property
    def is_valid(self) -> bool:
        try:
            return bool(self._entries)
        except InputError:
            return False

    @cached_property
    def _chosen(self) -> fatbin.Entry | None:
        own = [each for each in self._entries if each.kind == "ptx"] if self.is_valid else []
        parts = [each._chosen for each in self._parts if each._chosen]
        if own or not parts:
            return own[0] if own else None
        texts = (without_comments(each.payload.decode(errors="replace")) for each in parts)
        newest = max(parts, key=lambda each: each.arch)
        return newest._replace(payload=merge([*map(with_lines_only, texts)]).encode())

    @property
    def architecture(self) -> int:
        """0 if it has no PTX."""
        return self._chosen.arch if self._chosen else 0

    @cached_property
    def ptx(self) -> PtxModule:
        if not self._chosen:
            headline = f"{self.name} holds machine code only, and the emulator runs PTX"
            raise InputError(message(headline, *_HOW_TO_ADD_PTX))
        return PtxModule(self._chosen.payload.decode(errors="replace"), self.name)

    @cached_property
    def kernels(self) -> dict[str, Kernel]:
        """From the cubin beside the PTX, or else from one made as the driver would."""
        ptx, chosen = self.ptx, self._chosen
        assert chosen
        for entry in self._entries:
            if entry.kind == "cubin" and entry.arch == chosen.arch:
                return {each.name: each for each in read_cubin(entry.payload, self.name).kernels}
        toolkit = find_toolkit()
        arch = max(Arch(chosen.arch, chosen.suffix), toolkit.architectures[0])
        whole = Ptx(self.name, ptx.text, arch, bool(re.search(r"\.target .*debug", ptx.text)))
        return {each.name: each for each in assembled_here(whole, toolkit, Cache())}
