"""Allocating, and asking about pointers."""

import struct
from functools import partial

from ptxtool.cudahost import properties
from ptxtool.cudahost.allocations import Allocation, Kind
from ptxtool.cudahost.calls.devices import require_device
from ptxtool.cudahost.calls.table import Needs, call
from ptxtool.cudahost.process import Caller
from ptxtool.cudahost.status import Status, Unsupported, require
from ptxtool.emulator.abi import padded

_PITCH = 512
_POOL, _RELEASE_THRESHOLD = 0x800, 4


def _allocate(caller: Caller, size: int, kind: Kind, flags: int = 0) -> int:
    require(size or not caller.is_in_driver)
    label = f"a buffer from {caller.name.partition('_')[0]}"
    return caller.process.allocations.allocate(caller.channel, size, kind, label, flags)


@call("cudaMalloc cuMemAlloc_v2", "Pp")
def _on_device(caller: Caller, size: int) -> int:
    return _allocate(caller, size, Kind.DEVICE)


@call("cudaMallocAsync cuMemAllocAsync", "Ppp")
def _in_stream(caller: Caller, size: int, stream: int) -> int:
    caller.process.stream(stream)
    return _on_device(caller, size) if size else 0


@call("cudaMallocPitch cuMemAllocPitch_v2", "PPpp")
def _rows(caller: Caller, width: int, height: int) -> tuple[int, int]:
    return _on_device(caller, padded(width, _PITCH) * height), padded(width, _PITCH)


@call("cudaMalloc3D", "Be")
def _planes(caller: Caller, extent: tuple[int, int, int]) -> bytes:
    width, height, depth = extent
    return struct.pack("<4Q", *_rows(caller, width, height * depth), width, height)


@call("cudaMallocHost cuMemAllocHost_v2", "Pp")
@call("cudaHostAlloc cuMemHostAlloc", "Ppu")
def _pinned(caller: Caller, size: int, flags: int = 0) -> int:
    require(flags < 8)
    return _allocate(caller, size, Kind.HOST, flags)


@call("cudaMallocManaged cuMemAllocManaged", "Ppu")
def _managed(caller: Caller, size: int, flags: int) -> int:
    require(flags in (1, 2))
    return _allocate(caller, size, Kind.MANAGED)


@call("cudaFree cuMemFree_v2 cudaFreeHost cuMemFreeHost", "p")
def _free(caller: Caller, address: int) -> None:
    if address:
        allocations = caller.process.allocations
        kinds = [Kind.HOST] if "Host" in caller.name else [Kind.DEVICE, Kind.MANAGED]
        caller.process.synchronise()
        allocations.release(caller.channel, allocations.take(address, *kinds))


@call("cudaFreeAsync cuMemFreeAsync", "pp")
def _free_in_stream(caller: Caller, address: int, stream: int) -> None:
    process, own = caller.process, caller.process.stream(stream)
    if address:
        taken = process.allocations.take(address, Kind.DEVICE)
        process.submit(own, partial(process.allocations.release, None, taken))


@call(
    "cudaDeviceGetDefaultMemPool cudaDeviceGetMemPool cuDeviceGetDefaultMemPool cuDeviceGetMemPool",
    "Pi",
)
def _pool(caller: Caller, device: int) -> int:
    require_device(device)
    return _POOL


@call("cudaMemPoolSetAttribute cuMemPoolSetAttribute", "pi")
def _tune_pool(caller: Caller, pool: int, attribute: int) -> None:
    """These say when it may keep or reuse memory. It does neither."""
    require(pool == _POOL)
    if attribute > _RELEASE_THRESHOLD:
        raise Unsupported("for statistics")


@call("cudaHostRegister cuMemHostRegister_v2", "ppu")
def _register(caller: Caller, start: int, size: int, flags: int) -> None:
    allocations = caller.process.allocations
    require(start and size and not allocations.is_the_devices(start))
    others = list(allocations.registered.values())
    overlaps = any(start < each.start + each.size and each.start < start + size for each in others)
    require(not overlaps, Status.ALREADY_REGISTERED)
    caller.channel.gather([(start, 1), (start + size - 1, 1)])
    allocations.registered[start] = Allocation(start, size, Kind.HOST, flags)


@call("cudaHostUnregister cuMemHostUnregister", "p")
def _unregister(caller: Caller, start: int) -> None:
    caller.process.synchronise()
    caller.process.allocations.unregister(start)


@call("cudaHostGetDevicePointer cuMemHostGetDevicePointer_v2", "Pp")
def _device_pointer(caller: Caller, address: int) -> int:
    if not caller.process.allocations.is_the_devices(address):
        caller.process.start_helper(caller.channel)
    return caller.process.allocations.on_the_device(address)


def _found(caller: Caller, address: int, *kinds: Kind) -> Allocation:
    found = caller.process.allocations.at(address)
    require(found and (not kinds or found.kind in kinds))
    assert found
    return found


@call("cudaHostGetFlags cuMemHostGetFlags", "Ip")
def _flags(caller: Caller, address: int) -> int:
    return _found(caller, address, Kind.HOST).flags


@call("cudaMemGetInfo cuMemGetInfo_v2", "PP")
def _amounts(caller: Caller) -> tuple[int, int]:
    return caller.process.allocations.free_bytes, properties.MEMORY


@call("cuMemGetAddressRange_v2", "PPp")
def _range(caller: Caller, address: int) -> tuple[int, int]:
    return _found(caller, address)[:2]


@call("cudaPointerGetAttributes", "Bp")
def _attributes(caller: Caller, address: int) -> bytes:
    if not (found := caller.process.allocations.at(address)):
        return struct.pack("<iiQQ", Kind.UNREGISTERED, -2, 0, address)
    on_host = 0 if found.kind == Kind.DEVICE else caller.process.allocations.on_the_host(address)
    return struct.pack("<iiQQ", found.kind, 0, _device_pointer(caller, address), on_host)


@call("cuPointerGetAttribute", "Bip", Needs.DEVICE)
def _attribute(caller: Caller, attribute: int, address: int) -> bytes:
    found = _found(caller, address)
    words = {3: _device_pointer(caller, address), 4: address, 11: found.start, 12: found.size}
    numbers = {2: min(found.kind, Kind.DEVICE), 8: found.kind == Kind.MANAGED, 9: 0}
    require(attribute != 4 or found.kind != Kind.DEVICE)
    if attribute not in words and attribute not in numbers:
        raise Unsupported(f"for attribute {attribute}")
    return (
        struct.pack("<Q", words[attribute])
        if attribute in words
        else struct.pack("<i", numbers[attribute])
    )


@call("cuMemPrefetchAsync cuMemPrefetchAsync_v2 cuMemAdvise cuMemAdvise_v2", "pp")
@call("cudaMemPrefetchAsync cudaMemAdvise", "pp")
def _hint(caller: Caller, address: int, size: int) -> None:
    """Managed memory is always where both sides can reach it."""
    _found(caller, address, Kind.MANAGED)
    caller.process.allocations.view(address, size)


@call("cudaStreamAttachMemAsync cuStreamAttachMemAsync", "pp")
def _attach(caller: Caller, stream: int, address: int) -> None:
    caller.process.stream(stream)
    _found(caller, address, Kind.MANAGED)
