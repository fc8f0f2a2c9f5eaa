"""The device's address space. Every object has exact bounds, and a wide gap on either side."""

import os
import threading
from typing import NamedTuple

from ptxtool.errors import InputError
from ptxtool.run.emulator import host
from ptxtool.run.emulator.abi import GLOBAL_END, SLOT_BITS, SLOTS, WINDOWS

UNDEFINED = b"\xab"  # fills what a GPU leaves undefined, so that relying on zero shows
MAX_OBJECT = 1 << 36

_GLOBAL_SLOTS = GLOBAL_END >> SLOT_BITS
_FIRST_SLOT = 1 << (32 - SLOT_BITS)  # a pointer cut to 32 bits points at nothing
_FIRST_SHARED_SLOT = 3 * _GLOBAL_SLOTS // 4  # clear of all that a process has, even under ASan
_POISON_LIMIT = 1 << 20  # of a large allocation, untouched pages stay free of cost
_STRIDE = 61  # odd, so every slot is used before one is used again


class WildAccess(Exception):
    """The address and size of a read or write, by the host, outside every object."""


class Region(NamedTuple):
    start: int
    size: int
    label: str
    data: memoryview | None  # None once it is freed


class Memory:
    def __init__(self) -> None:
        self._tables = memoryview(host.reserve(3 * 8 * SLOTS)).cast("Q")
        self.tables = host.address_of(self._tables)
        self._regions: dict[int, Region] = {}  # by slot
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
                data = memoryview(host.reserve(size) if size > 1 << 20 else bytearray(size + 3))
            self.map(Region(start, size, label, data))
        return start

    def _free_slots(self, span: int, for_the_host: bool) -> int:
        first = _FIRST_SHARED_SLOT if for_the_host else _FIRST_SLOT
        for _ in range(_GLOBAL_SLOTS):
            slot = self._cursors[for_the_host]
            self._cursors[for_the_host] = (slot + _STRIDE * span) % _GLOBAL_SLOTS
            if first <= slot < _GLOBAL_SLOTS - span and not any(self._tables[slot : slot + span]):
                return slot
        raise MemoryError

    def poison(self, address: int, size: int) -> None:
        size = min(size, _POISON_LIMIT)
        self.view(address, size)[:] = UNDEFINED * size

    def region_at(self, address: int) -> Region | None:
        """The object, live or freed, whose slots have the address."""
        return self._regions.get(address >> SLOT_BITS)

    def map(self, region: Region, *, writable: bool = True) -> None:
        end = delta = 0
        if region.data is not None:
            end = region.start + region.size
            delta = (host.address_of(region.data) - region.start) % (1 << 64)
        first = region.start >> SLOT_BITS
        for slot in range(first, first + (region.size >> SLOT_BITS) + 1):
            self._regions[slot] = region
            self._tables[slot] = end
            self._tables[SLOTS + slot] = end if writable else 0
            self._tables[2 * SLOTS + slot] = delta

    def free(self, address: int) -> None:
        self.map(self._regions[address >> SLOT_BITS]._replace(data=None))
        if address in self.files:
            os.close(self.files.pop(address))

    def map_local(self, data: memoryview) -> None:
        """Show the host a stopped thread's local memory. A running one maps its own."""
        start = WINDOWS["local"]
        self._regions[start >> SLOT_BITS] = Region(start, len(data), "the thread's stack", data)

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
        region = self._regions.get(address >> SLOT_BITS)
        if not region or region.data is None:
            return None
        return region.data[address - region.start : region.size]

    def describe(self, address: int) -> str:
        """Where an address lies, for a report."""
        slot = address >> SLOT_BITS
        if address < 1 << 16:
            return "a null pointer"
        for nearby in slot, slot + 1, slot - 1:
            if region := self._regions.get(nearby):
                freed = ", after it was freed" if region.data is None else ""
                offset = address - region.start
                return f"offset {offset} of {region.label} ({region.size} bytes){freed}"
        return "outside every object"
