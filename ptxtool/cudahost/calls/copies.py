"""Copies and fills. Each is a box: rows of bytes, in planes."""

from collections.abc import Iterator
from typing import NamedTuple

from ptxtool.cudahost.calls.modules import symbol
from ptxtool.cudahost.calls.table import call
from ptxtool.cudahost.process import Caller
from ptxtool.cudahost.status import Status, Unsupported, require

Extent = tuple[int, int, int]  # bytes in a row, rows in a plane, planes
_TO_DEVICE, _FROM_DEVICE, _WITHIN_DEVICE, _ANY = 1, 2, 3, 4  # cudaMemcpyKind, after host to host
_ON_HOST, _ON_DEVICE, _ARRAY = 1, 2, 3  # CUmemorytype
_PIECE = 1 << 20


class Side(NamedTuple):
    address: int
    pitch: int = 0
    height: int = 0

    def at(self, x: int, y: int, z: int) -> Side:
        return self._replace(address=self.address + x + (y + z * self.height) * self.pitch)

    def rows(self, extent: Extent) -> Iterator[int]:
        return (self.at(0, y, z).address for z in range(extent[2]) for y in range(extent[1]))


def _checked(
    caller: Caller, side: Side, extent: Extent, *, must_be_device: bool
) -> tuple[Side, bool]:
    """Where its bytes are, and whether that is in the device's address space."""
    allocations, (width, height, depth) = caller.process.allocations, extent
    require(height * depth == 1 or side.pitch >= width, Status.INVALID_PITCH)
    if allocations.is_the_devices(side.address):
        allocations.view(side.address, side.at(width, height - 1, depth - 1).address - side.address)
        address = allocations.on_the_host(side.address)
        return side._replace(address=address), address == side.address
    require(side.address and (not must_be_device or allocations.at(side.address)))
    return side, False


def _copy(
    caller: Caller, to: Side, source: Side, extent: Extent, kind: int, stream: int | None
) -> None:
    """Without a stream, it waits. So does a copy of the program's own memory, as CUDA allows."""
    process, channel, width = caller.process, caller.channel, extent[0]
    require(0 <= kind <= _ANY, Status.INVALID_DIRECTION)
    own, view = process.stream(stream or 0), process.allocations.view
    if not all(extent):
        return
    to, is_to_device = _checked(
        caller, to, extent, must_be_device=kind in (_TO_DEVICE, _WITHIN_DEVICE)
    )
    source, is_from_device = _checked(
        caller, source, extent, must_be_device=kind in (_FROM_DEVICE, _WITHIN_DEVICE)
    )

    def copy_rows() -> None:
        for target, start in zip(to.rows(extent), source.rows(extent), strict=True):
            if is_to_device and is_from_device:
                view(target, width)[:] = view(start, width)
            elif is_to_device:
                channel.read_into(start, view(target, width))
            elif is_from_device:
                channel.write(target, view(start, width))
            else:
                for at in range(0, width, _PIECE):
                    channel.write(target + at, channel.read(start + at, min(_PIECE, width - at)))

    if stream is not None and is_to_device and is_from_device:
        process.submit(own, copy_rows)
    else:
        process.synchronise(own)
        copy_rows()


@call("cudaMemcpy", "pppi")
@call("cudaMemcpyAsync", "pppip")
def _bytes(
    caller: Caller, to: int, source: int, size: int, kind: int, stream: int | None = None
) -> None:
    _copy(caller, Side(to), Side(source), (size, 1, 1), kind, stream)


@call("cuMemcpy cuMemcpyHtoD_v2 cuMemcpyDtoH_v2 cuMemcpyDtoD_v2", "ppp")
@call("cuMemcpyAsync cuMemcpyHtoDAsync_v2 cuMemcpyDtoHAsync_v2 cuMemcpyDtoDAsync_v2", "pppp")
@call("cudaMemcpyPeer cuMemcpyPeer", "p-p-p")
@call("cudaMemcpyPeerAsync cuMemcpyPeerAsync", "p-p-pp")
def _by_name(caller: Caller, to: int, source: int, size: int, stream: int | None = None) -> None:
    kinds = {"HtoD": _TO_DEVICE, "DtoH": _FROM_DEVICE, "DtoD": _WITHIN_DEVICE}
    kind = next((kind for word, kind in kinds.items() if word in caller.name), _ANY)
    _bytes(caller, to, source, size, kind, stream)


def _in_symbol(caller: Caller, variable: int, offset: int, size: int) -> int:
    address, room = symbol(caller, variable)
    require(offset + size <= room)
    return address + offset


@call("cudaMemcpyToSymbol", "ppppi")
@call("cudaMemcpyToSymbolAsync", "ppppip")
def _to_symbol(
    caller: Caller,
    variable: int,
    source: int,
    size: int,
    offset: int,
    kind: int,
    stream: int | None = None,
) -> None:
    require(kind in (_TO_DEVICE, _WITHIN_DEVICE, _ANY), Status.INVALID_DIRECTION)
    _bytes(caller, _in_symbol(caller, variable, offset, size), source, size, kind, stream)


@call("cudaMemcpyFromSymbol", "ppppi")
@call("cudaMemcpyFromSymbolAsync", "ppppip")
def _from_symbol(
    caller: Caller,
    to: int,
    variable: int,
    size: int,
    offset: int,
    kind: int,
    stream: int | None = None,
) -> None:
    require(kind in (_FROM_DEVICE, _WITHIN_DEVICE, _ANY), Status.INVALID_DIRECTION)
    _bytes(caller, to, _in_symbol(caller, variable, offset, size), size, kind, stream)


@call("cudaMemcpy2D", "ppppppi")
@call("cudaMemcpy2DAsync", "ppppppip")
def _rows(caller: Caller, *arguments: int) -> None:
    to, to_pitch, source, pitch, width, height, kind, *stream = arguments
    sides = Side(to, to_pitch), Side(source, pitch)
    _copy(caller, *sides, (width, height, 1), kind, stream[0] if stream else None)


@call("cudaMemcpy3D", "p")
@call("cudaMemcpy3DAsync", "pp")
def _planes(caller: Caller, parameters: int, stream: int | None = None) -> None:
    *words, kind = caller.channel.unpack("<19Qi", parameters)
    sides = []
    for array, x, y, z, address, pitch, _, height in words[8:16], words[:8]:
        if array:
            raise Unsupported("with arrays")
        sides.append(Side(address, pitch, height).at(x, y, z))
    _copy(caller, sides[0], sides[1], (words[16], words[17], words[18]), kind, stream)


def _drivers_side(kind: int, host: int, device: int, pitch: int, height: int = 0) -> Side:
    if kind == _ARRAY:
        raise Unsupported("with arrays")
    return Side(host if kind == _ON_HOST else device, pitch, height)


@call("cuMemcpy2D_v2 cuMemcpy2DUnaligned_v2", "p")
@call("cuMemcpy2DAsync_v2", "pp")
def _drivers_rows(caller: Caller, parameters: int, stream: int | None = None) -> None:
    *words, width, height = caller.channel.unpack("<" + "QQi4xQQ8xQ" * 2 + "QQ", parameters)
    source, to = (_drivers_side(*own).at(x, y, 0) for x, y, *own in (words[:6], words[6:]))
    _copy(caller, to, source, (width, height, 1), _ANY, stream)


@call("cuMemcpy3D_v2", "p")
@call("cuMemcpy3DAsync_v2", "pp")
def _drivers_planes(caller: Caller, parameters: int, stream: int | None = None) -> None:
    *words, width, height, depth = caller.channel.unpack(
        "<" + "3Q8xi4xQQ16xQQ" * 2 + "3Q", parameters
    )
    source, to = (_drivers_side(*own).at(x, y, z) for x, y, z, *own in (words[:8], words[8:]))
    _copy(caller, to, source, (width, height, depth), _ANY, stream)


def _fill(caller: Caller, to: Side, pattern: bytes, extent: Extent, stream: int | None) -> None:
    process, own = caller.process, caller.process.stream(stream or 0)
    if not all(extent):
        return
    require(to.address % len(pattern) == 0)
    to, is_on_device = _checked(caller, to, extent, must_be_device=True)
    piece = pattern * (min(_PIECE, extent[0]) // len(pattern))

    def fill_rows() -> None:
        for start in to.rows(extent):
            for at in range(0, extent[0], _PIECE):
                data = piece[: extent[0] - at]
                if is_on_device:
                    process.allocations.view(start + at, len(data))[:] = data
                else:
                    caller.channel.write(start + at, data)

    if stream is not None and is_on_device:
        process.submit(own, fill_rows)
    else:  # the host may be about to read it
        process.synchronise(own)
        fill_rows()


def _pattern(caller: Caller, value: int) -> bytes:
    size = 4 if "D32" in caller.name else 2 if "D16" in caller.name else 1
    return value.to_bytes(4, "little")[:size]


@call("cudaMemset cuMemsetD8_v2 cuMemsetD16_v2 cuMemsetD32_v2", "pup")
@call("cudaMemsetAsync cuMemsetD8Async cuMemsetD16Async cuMemsetD32Async", "pupp")
def _set(caller: Caller, to: int, value: int, count: int, stream: int | None = None) -> None:
    _set_rows(caller, to, 0, value, count, 1, stream)


@call("cudaMemset2D cuMemsetD2D8_v2 cuMemsetD2D16_v2 cuMemsetD2D32_v2", "ppupp")
@call("cudaMemset2DAsync cuMemsetD2D8Async cuMemsetD2D16Async cuMemsetD2D32Async", "ppuppp")
def _set_rows(
    caller: Caller,
    to: int,
    pitch: int,
    value: int,
    count: int,
    height: int,
    stream: int | None = None,
) -> None:
    pattern = _pattern(caller, value)
    _fill(caller, Side(to, pitch), pattern, (count * len(pattern), height, 1), stream)


@call("cudaMemset3D", "tue")
@call("cudaMemset3DAsync", "tuep")
def _set_planes(
    caller: Caller, to: tuple[int, ...], value: int, extent: Extent, stream: int | None = None
) -> None:
    _fill(caller, Side(to[0], to[1], to[3]), _pattern(caller, value), extent, stream)
