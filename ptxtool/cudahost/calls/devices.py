"""The one device: its properties, its settings and its limits."""

from collections import defaultdict

from ptxtool.cudahost import properties
from ptxtool.cudahost.calls.table import Needs, call
from ptxtool.cudahost.process import HEAP, STACK, Caller
from ptxtool.cudahost.status import Status, require
from ptxtool.formats.cubin.stack import MAX_STACK_SIZE

_SCHEDULING_AND_MAPPING = 0xFF


def require_device(device: int) -> None:
    require(device == 0, Status.INVALID_DEVICE)


@call("cuInit", "u", Needs.NOTHING)
def _initialise(caller: Caller, flags: int) -> None:
    require(flags == 0)
    caller.process.is_initialised = True


@call("cudaGetDeviceCount cuDeviceGetCount", "I", Needs.DEVICE)
def _count(caller: Caller) -> int:
    return 1


@call("cudaGetDevice cudaChooseDevice", "I", Needs.DEVICE)
@call("cuCtxGetDevice cuCtxGetDevice_v2", "I")
def _current(caller: Caller) -> int:
    return 0


@call("cudaSetDevice cudaInitDevice", "i", Needs.DEVICE)
@call("cuDeviceGet", "Ii", Needs.DEVICE)
def _choose(caller: Caller, device: int) -> int:
    require_device(device)
    return device


@call("cudaGetDeviceProperties", "Bi", Needs.DEVICE)
def _properties(caller: Caller, device: int) -> bytes:
    require_device(device)
    fields: dict[str, tuple[int, ...]] = defaultdict(tuple)
    for _, name, value in properties.of(caller.process.architecture):
        fields[name] += (value,)
    own = {"name": properties.NAME, "uuid": properties.UUID, "totalGlobalMem": properties.MEMORY}
    return caller.process.session.headers.pack("cudaDeviceProp", {**fields, **own})


@call("cudaDeviceGetAttribute cuDeviceGetAttribute", "Iii", Needs.DEVICE)
def _attribute(caller: Caller, attribute: int, device: int) -> int:
    require_device(device)
    numbers = caller.process.session.headers.attributes
    require(attribute in numbers.values())
    values = {numbers[name]: value for name, _, value in properties.of(caller.process.architecture)}
    return values.get(attribute, 0)


@call("cuDeviceComputeCapability", "IIi", Needs.DEVICE)
def _capability(caller: Caller, device: int) -> tuple[int, int]:
    require_device(device)
    return divmod(caller.process.architecture, 10)


@call("cuDeviceGetName cudaDeviceGetPCIBusId cuDeviceGetPCIBusId", "Bii", Needs.DEVICE)
def _name(caller: Caller, room: int, device: int) -> bytes:
    require_device(device)
    require(room > 0)
    return (b"0000:00:00.0" if "PCI" in caller.name else properties.NAME)[: room - 1] + b"\0"


@call("cuDeviceGetUuid cuDeviceGetUuid_v2", "Bi", Needs.DEVICE)
def _uuid(caller: Caller, device: int) -> bytes:
    require_device(device)
    return properties.UUID


@call("cuDeviceTotalMem_v2", "Pi", Needs.DEVICE)
def _total(caller: Caller, device: int) -> int:
    require_device(device)
    return properties.MEMORY


@call("cudaDeviceCanAccessPeer cuDeviceCanAccessPeer", "Iii", Needs.DEVICE)
def _has_peer(caller: Caller, device: int, peer: int) -> int:
    require_device(device | peer)
    return 0


@call("cudaSetDeviceFlags", "u", Needs.DEVICE)
def set_flags(caller: Caller, flags: int) -> None:
    """They choose how the host waits."""
    require(flags <= _SCHEDULING_AND_MAPPING)
    caller.process.device_flags = flags


@call("cudaGetDeviceFlags cuCtxGetFlags", "I")
def _flags(caller: Caller) -> int:
    return caller.process.device_flags


@call("cudaDeviceSetCacheConfig cuCtxSetCacheConfig", "u")
def _prefer_cache(caller: Caller, choice: int) -> None:
    require(choice < 4)
    caller.process.cache_config = choice


@call("cudaDeviceGetCacheConfig cuCtxGetCacheConfig", "I")
def _cache(caller: Caller) -> int:
    return caller.process.cache_config


@call("cudaDeviceGetLimit cuCtxGetLimit", "Pi")
def _limit(caller: Caller, limit: int) -> int:
    require(limit in caller.process.limits, Status.UNSUPPORTED_LIMIT)
    return caller.process.limits[limit]


@call("cudaDeviceSetLimit cuCtxSetLimit", "ip")
def _set_limit(caller: Caller, limit: int, value: int) -> None:
    process = caller.process
    _limit(caller, limit)
    require(limit != STACK or value <= MAX_STACK_SIZE)
    process.synchronise()
    if limit == HEAP:
        require(not process.context.driver.has_allocated)
        process.context.driver.heap_size = value
    process.limits[limit] = value


@call("cudaDeviceSynchronize cuCtxSynchronize cuCtxSynchronize_v2")
def _synchronise(caller: Caller) -> None:
    caller.process.synchronise()


@call("cudaDeviceReset")
def reset(caller: Caller) -> None:
    caller.process.synchronise()
    caller.process.allocations.release_all(caller.channel)
    caller.process.reset()
