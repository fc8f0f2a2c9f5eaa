"""Launches, in all their spellings, and those that a GPU would refuse."""

import math
import re
import struct
from collections.abc import Iterator
from functools import partial

from ptxtool.cudahost.calls.kernels import blocks_at_once, most_threads
from ptxtool.cudahost.calls.modules import kernel_of
from ptxtool.cudahost.calls.table import Needs, call
from ptxtool.cudahost.modules import Kernel
from ptxtool.cudahost.process import STACK, Caller
from ptxtool.cudahost.status import Refusal, Status, Unsupported, require
from ptxtool.device.interface import Extent, Geometry
from ptxtool.emulator.launch import Launch, check_geometry, packed
from ptxtool.emulator.translate.linkage import parameter_offsets
from ptxtool.formats.cubin import UNBOUNDED
from ptxtool.formats.cubin.stack import MAX_STACK_SIZE
from ptxtool.support.errors import InputError, UsageError

_ATTRIBUTE = struct.Struct("<i4x3i52x")
_COOPERATIVE, _CLUSTER_SIZE = 2, 4
_WITH_EVENTS = (7, 12, 13)  # the other attributes tune caches and scheduling
_BUFFER, _BUFFER_SIZE = 1, 2
_INLINED_FRAMES = 256  # what the emulator may count for calls that ptxas would have inlined


def _launch(
    caller: Caller,
    handle: int,
    geometry: Geometry,
    stream: int,
    arguments: int,
    extra: int = 0,
    *,
    is_cooperative: bool = False,
) -> None:
    process, kernel = caller.process, kernel_of(caller, handle)
    own = process.stream(stream)
    _check(caller, kernel, geometry)
    if is_cooperative := is_cooperative or "Cooperative" in caller.name:
        most = blocks_at_once(caller, handle, geometry.threads, geometry.shared)
        require(math.prod(geometry.grid) <= most, Status.COOPERATIVE_LAUNCH_TOO_LARGE)
    data = (
        _from_buffer(caller, kernel, extra) if extra else _from_pointers(caller, kernel, arguments)
    )
    # The driver makes room for any stack whose size it knows.
    is_limited = kernel.figures.stack == UNBOUNDED
    stack = process.limits[STACK] + _own_frame(kernel) if is_limited else MAX_STACK_SIZE
    launch = Launch(kernel.function, geometry, data, min(stack, MAX_STACK_SIZE), is_cooperative)
    module = process.load(kernel.module, caller.channel)
    process.submit(own, partial(process.run, module, launch), is_kernel=True)


def _own_frame(kernel: Kernel) -> int:
    body = kernel.function.body or range(0)
    text = kernel.module.code.ptx.text[body.start : body.stop]
    return _INLINED_FRAMES + sum(map(int, re.findall(r"\.local\s[^;\[]*\[(\d+)\]", text)))


def _check(caller: Caller, kernel: Kernel, geometry: Geometry) -> None:
    try:
        geometry.checked()
    except UsageError:
        raise Refusal(Status.INVALID_VALUE) from None
    require(geometry.shared <= kernel.most_dynamic_shared)
    try:
        check_geometry(kernel.function, geometry)
    except UsageError:
        raise Refusal(Status.INVALID_VALUE) from None
    except InputError:
        raise Unsupported("with clusters") from None
    require(geometry.threads <= most_threads(caller, kernel), Status.OUT_OF_RESOURCES)


def _from_pointers(caller: Caller, kernel: Kernel, arguments: int) -> bytes:
    sizes = [each.size for each in kernel.function.parameters]
    pointers = caller.channel.unpack(f"<{len(sizes)}Q", arguments) if sizes else ()
    return packed(kernel.function, caller.channel.gather(list(zip(pointers, sizes, strict=True))))


def _from_buffer(caller: Caller, kernel: Kernel, extra: int) -> bytes:
    given = {}
    while key := caller.channel.unpack("<Q", extra)[0]:
        (given[key],), extra = caller.channel.unpack("<Q", extra + 8), extra + 16
    require(given.keys() == {_BUFFER, _BUFFER_SIZE})
    function = kernel.function
    size = (
        parameter_offsets(function)[-1] + function.parameters[-1].size if function.parameters else 0
    )
    require(caller.channel.unpack("<Q", given[_BUFFER_SIZE])[0] >= size)
    return caller.channel.read(given[_BUFFER], size)


@call("cudaLaunchKernel __cudaLaunchKernel cudaLaunchCooperativeKernel", "pddppp")
def _by_runtime(
    caller: Caller,
    kernel: int,
    grid: Extent,
    block: Extent,
    arguments: int,
    shared: int,
    stream: int,
) -> None:
    _launch(caller, kernel, Geometry(grid, block, shared), stream, arguments)


@call("cuLaunchKernel", "puuuuuuuppp")
@call("cuLaunchCooperativeKernel", "puuuuuuupp")
def _by_driver(caller: Caller, kernel: int, *words: int) -> None:
    _launch(caller, kernel, _geometry(words), *words[7:])


def _geometry(words: tuple[int, ...]) -> Geometry:
    return Geometry((words[0], words[1], words[2]), (words[3], words[4], words[5]), words[6])


@call("cudaLaunchKernelExC", "ppp")
@call("cuLaunchKernelEx", "pppp")
def _with_attributes(caller: Caller, configuration: int, kernel: int, *arguments: int) -> None:
    layout = "<7I4xQQI" if caller.is_in_driver else "<6IQQQI"
    *_, stream, attributes, count = words = caller.channel.unpack(layout, configuration)
    is_cooperative = False
    for kind, *values in _attributes(caller, attributes, count):
        if kind in _WITH_EVENTS or (kind == _CLUSTER_SIZE and math.prod(values) > 1):
            raise Unsupported(f"with attribute {kind}")
        is_cooperative |= kind == _COOPERATIVE and bool(values[0])
    _launch(caller, kernel, _geometry(words), stream, *arguments, is_cooperative=is_cooperative)


def _attributes(caller: Caller, address: int, count: int) -> Iterator[tuple[int, ...]]:
    return _ATTRIBUTE.iter_unpack(caller.channel.read(address, count * _ATTRIBUTE.size))


@call("__cudaPushCallConfiguration", "ddpp", Needs.NOTHING)
def _push(caller: Caller, grid: Extent, block: Extent, shared: int, stream: int) -> None:
    caller.configurations.append((Geometry(grid, block, shared), stream))


@call("__cudaPopCallConfiguration", "BBPP", Needs.NOTHING)
def _pop(caller: Caller) -> tuple[bytes, bytes, int, int]:
    require(caller.configurations, Status.MISSING_CONFIGURATION)
    (grid, block, shared), stream = caller.configurations.pop()
    return struct.pack("<3I", *grid), struct.pack("<3I", *block), shared, stream
