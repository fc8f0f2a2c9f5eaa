"""The memory that a process has asked for, and which of it the process itself can touch."""

from enum import IntEnum
from typing import NamedTuple

from ptxtool.cudahost import properties
from ptxtool.cudahost.channel import Channel, Tool
from ptxtool.cudahost.status import Refusal, Status, require
from ptxtool.emulator.memory import MAX_OBJECT, Memory, WildAccess

Kind = IntEnum("Kind", "UNREGISTERED HOST DEVICE MANAGED", start=0)  # cudaMemoryType
_PIECE = 1 << 18


class Allocation(NamedTuple):
    start: int
    size: int
    kind: Kind
    flags: int = 0


class Allocations:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._own: dict[int, Allocation] = {}
        # The program's own memory, pinned. A kernel gets a copy, at the address in `shadows`.
        self.registered: dict[int, Allocation] = {}
        self.shadows: dict[int, int] = {}

    @property
    def free_bytes(self) -> int:
        return properties.MEMORY - sum(each.size for each in list(self._own.values()))

    def allocate(self, channel: Channel, size: int, kind: Kind, label: str, flags: int = 0) -> int:
        if not size:
            return 0
        require(size < 1 << 20 or size <= min(MAX_OBJECT, self.free_bytes), Status.OUT_OF_MEMORY)
        try:
            start = self._memory.allocate(size, label, for_the_host=kind != Kind.DEVICE)
        except MemoryError, OSError:
            raise Refusal(Status.OUT_OF_MEMORY) from None
        if kind == Kind.DEVICE:
            self._memory.poison(start, size)
        else:
            self.share(channel, start, size)
        self._own[start] = Allocation(start, size, kind, flags)
        return start

    def share(self, channel: Channel, start: int, size: int) -> None:
        require(channel.use(Tool.MAP, start, size, self._memory.files[start]), Status.OUT_OF_MEMORY)

    def take(self, start: int, *kinds: Kind) -> Allocation:
        """To be released."""
        require(start in self._own and self._own[start].kind in kinds)
        return self._own.pop(start)

    def release(self, channel: Channel | None, allocation: Allocation) -> None:
        if channel and allocation.kind != Kind.DEVICE:
            channel.use(Tool.MUNMAP, allocation.start, allocation.size)
        self._memory.free(allocation.start)

    def release_all(self, channel: Channel) -> None:
        while self._own:
            self.release(channel, self._own.popitem()[1])

    def is_the_devices(self, address: int) -> bool:
        """Even if it is freed, or beyond an object's end."""
        return self._memory.region_at(address) is not None

    def view(self, address: int, size: int) -> memoryview:
        try:
            return self._memory.view(address, size)
        except WildAccess:
            raise Refusal(Status.INVALID_VALUE) from None

    def at(self, address: int) -> Allocation | None:
        region = self._memory.region_at(address := self.on_the_host(address))
        if region and region.data is not None and address < region.start + region.size:
            is_shared = region.start in self._memory.files
            variable = Allocation(
                region.start, region.size, Kind.MANAGED if is_shared else Kind.DEVICE
            )
            return self._own.get(region.start, variable)
        pinned = (
            each for each in list(self.registered.values()) if 0 <= address - each.start < each.size
        )
        return next(pinned, None)

    def on_the_device(self, address: int) -> int:
        """The address by which a kernel reaches pinned or managed memory."""
        found = self.at(address := self.on_the_host(address))
        require(found)
        assert found
        if found.start not in self.registered:
            return address
        if found.start not in self.shadows:
            self.shadows[found.start] = self._memory.allocate(found.size, "registered host memory")
        return self.shadows[found.start] + address - found.start

    def on_the_host(self, address: int) -> int:
        """The same address, unless it is a kernel's for registered memory."""
        for start, shadow in list(self.shadows.items()):
            if 0 <= address - shadow < self.registered[start].size:
                return start + address - shadow
        return address

    def unregister(self, start: int) -> None:
        require(self.registered.pop(start, None), Status.NOT_REGISTERED)
        if start in self.shadows:
            self._memory.free(self.shadows.pop(start))

    def fill_shadows(self, channel: Channel) -> dict[int, bytes]:
        """Gives what each held."""
        held = {
            start: channel.read(start, self.registered[start].size) for start in list(self.shadows)
        }
        for start, data in held.items():
            self.view(self.shadows[start], len(data))[:] = data
        return held

    def write_back(self, channel: Channel, held: dict[int, bytes]) -> None:
        """Only bytes that changed, since the program may have written to others meanwhile."""
        for start, before in held.items():
            after = self.view(self.shadows[start], len(before))
            for at in range(0, len(before), _PIECE):
                old, new = before[at : at + _PIECE], bytes(after[at : at + _PIECE])
                if old != new:
                    channel.use(Tool.MERGE, start + at, channel.copy_of(old + new), len(new))
