"""The sections and symbols of a 64-bit ELF file.

pyelftools takes longer to import than a cached link takes to run.
"""

import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from ptxtool.support.errors import InputError, message

MAGIC = b"\x7fELF"
_EM_CUDA = (190).to_bytes(2, "little")
# ABI version, type, version, program headers, section headers, flags, then sizes and counts
_HEADER = struct.Struct("<8xB7xH2xI8xQQI2xHHHHH")
_SECTION = struct.Struct("<IIQ8xQQII16x")
_SYMBOL = struct.Struct("<IBBHQ8x")
_SEGMENT = struct.Struct("<II32xQ")
_RELOCATABLE, _LOADED, _WRITABLE = 1, 1, 2
_NO_BITS = (0, 8, 0x70000007, 0x70000009, 0x7000000A, 0x70000015)  # the last four are CUDA's
_IN_SECTION_ZERO = 0xFFFF


class Section(NamedTuple):
    flags: int
    size: int
    extent: slice


class Symbol(NamedTuple):
    name: str
    info: int
    other: int
    section: int  # 0 if it is undefined
    offset: int

    @property
    def binding(self) -> str:
        return {0: "local", 2: "weak"}.get(self.info >> 4, "global")

    @property
    def is_function(self) -> bool:
        return self.info & 0xF == 2


class Elf:
    """The file that begins at `start`. `data` may go on after its end, which `size` gives."""

    def __init__(self, data: bytes, start: int = 0) -> None:
        self._data, self._start = data, start
        self.abi, kind, self.version, programs_at, table_at, self.flags, *rest = (
            _HEADER.unpack_from(data, start)
        )
        program_size, programs, entry_size, count, names_index = rest
        if entry_size != _SECTION.size or not data.startswith(MAGIC + b"\2\1", start):
            raise ValueError("it has no table of 64-bit, little-endian sections")
        self.is_relocatable = kind == _RELOCATABLE
        self.size = 0
        segments = self._part(programs_at, program_size * programs)
        self._segments = range(segments.start, segments.stop, program_size or 1)
        # Numbers that do not fit the header are in the first section's entry.
        *_, many, far_index, _ = _SECTION.unpack(data[self._part(table_at, entry_size)])
        table = list(_SECTION.iter_unpack(data[self._part(table_at, (count or many) * entry_size)]))
        contents = [
            Section(flags, size, slice(0) if kind in _NO_BITS else self._part(at, size))
            for _, kind, flags, at, size, _, _ in table
        ]
        names_index = far_index if names_index == _IN_SECTION_ZERO else names_index
        if names_index >= len(contents):
            raise ValueError("its sections have no names")
        names = data[contents[names_index].extent]
        self._all = [(_string(names, row[0]), s) for row, s in zip(table, contents, strict=True)]
        self.sections, self._table_at = dict(self._all), table_at

    def all_named(self, section: str) -> list[bytes]:
        return [self._data[each.extent] for name, each in self._all if name == section]

    def data(self, section: str) -> bytes:
        return self._data[self.sections[section].extent] if section in self.sections else b""

    def size_of(self, section: str) -> int:
        return self.sections[section].size if section in self.sections else 0

    def with_section(self, section: str, contents: bytes) -> bytes:
        """An object file in which that section has other contents, and no relocations."""
        index = [name for name, _ in self._all].index(section)
        data = bytearray(self._data + bytes(-len(self._data) % 8))
        struct.pack_into(
            "<QQ", data, self._table_at + index * _SECTION.size + 24, len(data), len(contents)
        )
        return bytes(data + contents)

    def with_room(self, sizes: Mapping[str, int]) -> bytes:
        """With other sizes for sections that take none in the file, and for their segment."""
        data, gain = bytearray(self._data), 0
        for index, (name, section) in enumerate(self._all):
            if name in sizes:
                struct.pack_into(
                    "<Q", data, self._table_at + index * _SECTION.size + 32, sizes[name]
                )
                gain += sizes[name] - section.size
        for at in self._segments:
            kind, flags, in_memory = _SEGMENT.unpack_from(data, at)
            if kind == _LOADED and flags & _WRITABLE:
                struct.pack_into("<Q", data, at + 40, in_memory + gain)
        return bytes(data)

    def symbols(self) -> list[Symbol]:
        if not self.data(".symtab"):
            raise ValueError("it has no symbol table")
        names = self.data(".strtab")
        rows = _SYMBOL.iter_unpack(self.data(".symtab"))
        return [Symbol(_string(names, at), *rest) for at, *rest in rows]

    def _part(self, start: int, size: int) -> slice:
        if self._start + start + size > len(self._data):
            raise ValueError("it is cut short")
        self.size = max(self.size, start + size)
        return slice(self._start + start, self._start + start + size)


def is_cubin(data: bytes) -> bool:
    return data.startswith(MAGIC) and data[18:20] == _EM_CUDA


@contextmanager
def refusing_damage(headline: str, way_out: str) -> Iterator[None]:
    """Around code that reads an `Elf`."""
    try:
        yield
    except (ValueError, struct.error) as error:
        cause = "it is cut short" if isinstance(error, struct.error) else error
        raise InputError(message(f"{headline}: {cause}", way_out)) from None


def _string(table: bytes, start: int) -> str:
    end = table.find(b"\0", start)
    if end < 0:
        raise ValueError("a name is out of range")
    return table[start:end].decode(errors="replace")
