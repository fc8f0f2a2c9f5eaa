"""What NVIDIA's tools record of each function: the .nv.info sections and the call graph."""

import math
import struct
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from ptxtool.formats.cubin.sass import MachineCode
from ptxtool.formats.elf import Elf, Symbol

_RECORD = struct.Struct("<BBH")  # format, attribute, and a value or the size of what follows
_SIZED = 4
_PAIR = struct.Struct("<II")
_PARAMETER = struct.Struct("<4xH2xI")  # its place in the list, and its size and state space
_ENTRY = 0x10
_SPILL_MARK = 1
_MARKS_THAT_FIT = (1 << 16) // _PAIR.size
# The call graph's parts, each opened by the pair (0, this).
_CALLS, _ADDRESS_TAKEN, _CALLS_INDIRECTLY = -1, -2, -3


class Attribute(IntEnum):
    MAX_THREADS = 0x05
    REQUIRED_THREADS = 0x10
    PARAMETER = 0x17
    LARGE_PARAMETER = 0x45
    FRAME_SIZE = 0x11
    STACK_SIZE = 0x12
    REGISTERS = 0x2F
    BARRIERS = 0x4C
    ANNOTATIONS = 0x55


_BY_SYMBOL = (Attribute.FRAME_SIZE, Attribute.STACK_SIZE, Attribute.REGISTERS)


class Parameter(NamedTuple):
    size: int
    is_pointer: bool  # LLVM marks them, and nvcc need not


class Function:
    def __init__(self, elf: Elf, architecture: int, symbol: Symbol) -> None:
        self.name = name = symbol.name
        self.is_kernel = _is_kernel(symbol)
        self.copies: dict[int, str] = {}  # ptxas may put its callees after a kernel's own code
        self.figures: dict[int, int] = {}
        self.callees: list[Function] = []
        self.calls_indirectly = False
        self._text = elf.sections.get(f".text.{name}")
        self.code = MachineCode(elf.data(f".text.{name}"), architecture)
        self._all_records = list(_records(elf.data(f".nv.info.{name}")))
        self._records = dict(self._all_records)

    @property
    def copies_at(self) -> float:
        return min(self.copies, default=math.inf)

    @property
    def has_alloca(self) -> bool:
        return math.inf in self.code.allocations.values()

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        found = {}
        for attribute, value in self._all_records:
            if attribute == Attribute.PARAMETER:
                ordinal, bits = _PARAMETER.unpack(value)
                found[ordinal] = Parameter(bits >> 18, bool(bits >> 8 & 0xF))
            elif attribute == Attribute.LARGE_PARAMETER:
                ordinal, bits = _PARAMETER.unpack(value)
                found[ordinal] = Parameter(bits & 0xFFFF, bool(bits >> 24 & 0xF))
        return tuple(found[ordinal] for ordinal in sorted(found))

    def threads(self, attribute: Attribute) -> int | None:
        extent = self._records.get(attribute)
        return math.prod(struct.unpack("<3I", extent)) if extent else None

    @property
    def barriers(self) -> int:
        if Attribute.BARRIERS in self._records:
            return int.from_bytes(self._records[Attribute.BARRIERS][:1], "little")
        return self._text.flags >> 20 & 0x1F if self._text else 0  # before CUDA 13

    @cached_property
    def spills(self) -> int | None:
        """The bytes that the stores which ptxas marked as spills write."""
        marks = list(_PAIR.iter_unpack(self._records.get(Attribute.ANNOTATIONS, b"")))
        # The list's size has 16 bits, and ptxas lets it wrap.
        if self.code.has_local_accesses(len(marks) + _MARKS_THAT_FIT):
            return None
        return sum(self.code.bytes_stored(at) for kind, at in marks if kind == _SPILL_MARK)


def read_functions(elf: Elf, architecture: int) -> list[Function]:
    symbols = elf.symbols()
    known: dict[int, Function] = {}

    def function(index: int) -> Function:
        if index not in known:
            if not 0 <= index < len(symbols):
                raise ValueError("a symbol is out of range")
            known[index] = Function(elf, architecture, symbols[index])
        return known[index]

    kernels = {each.section: function(i) for i, each in enumerate(symbols) if _is_kernel(each)}
    for symbol in symbols:
        if symbol.offset and symbol.name.startswith("$") and symbol.section in kernels:
            kernel = kernels[symbol.section]
            kernel.copies[symbol.offset] = symbol.name.removeprefix(f"${kernel.name}$")
    for attribute, value in _records(elf.data(".nv.info")):
        if attribute in _BY_SYMBOL:
            index, figure = _PAIR.unpack(value)
            function(index).figures[attribute] = figure

    parts: dict[int, list[tuple[int, int]]] = defaultdict(list)
    part = 0
    for first, second in struct.iter_unpack("<ii", elf.data(".nv.callgraph")):
        if first:
            parts[part].append((first, second))
        else:
            part = second
    for caller, callee in parts[_CALLS]:
        function(caller).callees.append(function(callee))
    by_prototype = defaultdict(list)
    for target, prototype in parts[_ADDRESS_TAKEN]:
        by_prototype[prototype].append(function(target))
    for caller, prototype in parts[_CALLS_INDIRECTLY]:
        function(caller).calls_indirectly = True
        function(caller).callees += by_prototype[prototype]
    return list(known.values())


def _is_kernel(symbol: Symbol) -> bool:
    return bool(symbol.section) and symbol.other & 0xF0 == _ENTRY


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        form, attribute, size = _RECORD.unpack_from(data, at)
        start = at + (_RECORD.size if form == _SIZED else 2)
        at += _RECORD.size + (size if form == _SIZED else 0)
        if not 1 <= form <= _SIZED or at > len(data):
            raise ValueError("its attributes are unreadable")
        yield attribute, data[start:at]
