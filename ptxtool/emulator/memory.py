"""The device's address space. Every object has exact bounds, and a wide gap on either side."""

import ctypes
import os
import re
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple

from ptxtool.emulator import host
from ptxtool.emulator.abi import SLOT_BITS, SLOTS, UNDEFINED_BYTE, Slot
from ptxtool.emulator.native import native
from ptxtool.support.demangle import demangle
from ptxtool.support.errors import InputError

MAX_OBJECT = 1 << 36

_FIRST_SLOT = 1 << (32 - SLOT_BITS)  # a pointer cut to 32 bits points at nothing
_FIRST_SHARED_SLOT = 3 * SLOTS // 4  # clear of all that a process has, even under ASan
_POISON_LIMIT = 1 << 20  # of a large allocation, untouched pages stay free of cost
_STRIDE = 61  # odd, so every slot is used before one is used again
_SYMBOL = re.compile(r"(?<=variable ').*(?=')")  # in a label


def source_name(symbol: str) -> str:
    """The linker makes static names unique with a suffix, and inner_name() adds a function's."""
    name = symbol.partition("[")[0].rpartition("::")[2]
    return demangle(name.partition("$")[0] or name)


class WildAccess(Exception):
    """The address and size of a read or write, by the host, outside every object."""


class Region(NamedTuple):
    start: int
    size: int
    label: str
    data: memoryview | None  # None once it is freed


class Addresses(ABC):
    """Memory as the host reads it."""

    @abstractmethod
    def region_near(self, address: int) -> Region | None:
        """The object, live or freed, that the address is in or most likely meant."""

    def view(self, address: int, size: int) -> memoryview:
        rest = self._from(address)
        if rest is None or size > len(rest):
            raise WildAccess(address, size)
        return rest[:size]

    def string(self, address: int, limit: int = MAX_OBJECT) -> bytes:
        """A C string, or its first `limit` bytes."""
        rest = self._from(address) or memoryview(b"")
        text = b""
        while len(text) < limit:
            piece = bytes(rest[len(text) : min(limit, 2 * len(text) + 256)])
            if not piece:
                raise WildAccess(address + len(text), 1)
            if 0 in piece:
                return text + piece[: piece.index(0)]
            text += piece
        return text

    def _from(self, address: int) -> memoryview | None:
        region = self.region_near(address)
        if not region or region.data is None or address < region.start:
            return None
        return region.data[address - region.start : region.size]

    def describe(self, address: int) -> str:
        """Where an address lies, for a report."""
        if address < 1 << 16:
            return "a null pointer"
        if region := self.region_near(address):
            freed = ", after it was freed" if region.data is None else ""
            label = _SYMBOL.sub(lambda symbol: source_name(symbol[0]), region.label)
            return f"offset {address - region.start} of {label} ({region.size} bytes){freed}"
        return "outside every object"


class Memory(Addresses):
    """The global space."""

    def __init__(self) -> None:
        self._slots = (Slot * SLOTS).from_buffer(host.reserve(ctypes.sizeof(Slot) * SLOTS))
        self.slots = host.address_of(self._slots)
        self._regions: dict[int, Region] = {}  # by slot
        weakref.finalize(self, _forget_accesses, self._slots, self._regions).atexit = False
        self.files: dict[int, int] = {}  # a descriptor for each object that the host can map
        self._cursors = {False: _FIRST_SLOT, True: _FIRST_SHARED_SLOT}
        self._lock = threading.Lock()  # the host allocates while a kernel does

    def allocate(self, size: int, label: str, *, for_the_host: bool = False) -> int:
        """Zeroed global memory. `for_the_host` puts it in a file, and at an address, that another
        process can map."""
        if size > MAX_OBJECT:
            raise InputError(f"{label} is larger than the limit of {MAX_OBJECT >> 30} GiB")
        with self._lock:
            start = self._free_slots((size >> SLOT_BITS) + 1, for_the_host) << SLOT_BITS
            if for_the_host:
                data, self.files[start] = host.shareable(size or 1)
            else:  # with room for a word that overhangs
                is_small = size <= 1 << 20
                data = memoryview(
                    bytearray(size + 3) if is_small else host.reserve(size, is_dense=True)
                )
            self.map(Region(start, size, label, data))
        return start

    def _free_slots(self, span: int, for_the_host: bool) -> int:
        first = _FIRST_SHARED_SLOT if for_the_host else _FIRST_SLOT
        for _ in range(SLOTS):
            slot = self._cursors[for_the_host]
            self._cursors[for_the_host] = (slot + _STRIDE * span) % SLOTS
            if first <= slot < SLOTS - span and not any(
                each.read_end for each in self._slots[slot : slot + span]
            ):
                return slot
        raise MemoryError

    def poison(self, address: int, size: int) -> None:
        size = min(size, _POISON_LIMIT)
        self.view(address, size)[:] = bytes([UNDEFINED_BYTE]) * size

    def region_at(self, address: int) -> Region | None:
        """The object, live or freed, whose slots have the address."""
        return self._regions.get(address >> SLOT_BITS)

    def region_near(self, address: int) -> Region | None:
        slot, regions = address >> SLOT_BITS, self._regions
        return regions.get(slot) or regions.get(slot + 1) or regions.get(slot - 1)

    def map(self, region: Region, *, writable: bool = True) -> None:
        end = delta = 0
        if region.data is not None:
            end, delta = region.start + region.size, host.address_of(region.data) - region.start
        first = region.start >> SLOT_BITS
        slots = range(first, first + (region.size >> SLOT_BITS) + 1)
        _forget_accesses(self._slots, slots)
        for slot in slots:
            self._regions[slot] = region
            self._slots[slot] = Slot(end, end if writable else 0, delta)

    def free(self, address: int) -> None:
        self.map(self._regions[address >> SLOT_BITS]._replace(data=None))
        if address in self.files:
            os.close(self.files.pop(address))

    def forget_accesses(self) -> None:
        with self._lock:
            _forget_accesses(self._slots, self._regions)


def _forget_accesses(table: Any, slots: Iterable[int]) -> None:
    """Free what the race checker has remembered."""
    shadows = set()
    for slot in slots:
        shadows.add(table[slot].shadow)
        table[slot].shadow = 0
    for shadow in shadows - {0}:
        native().library.forget_accesses(ctypes.c_void_p(shadow))
