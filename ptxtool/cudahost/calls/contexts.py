"""The driver's contexts. All of a process's share one address space."""

from ptxtool.cudahost.calls import devices
from ptxtool.cudahost.calls.table import Needs, call
from ptxtool.cudahost.process import PRIMARY_CONTEXT, Caller
from ptxtool.cudahost.status import Status, Unsupported, require


class _Created:
    pass


def _require_context(caller: Caller, context: int) -> None:
    is_created = isinstance(caller.process.handles.get(context), _Created)
    require(is_created or context == PRIMARY_CONTEXT, Status.INVALID_CONTEXT)


@call("cuDevicePrimaryCtxRetain", "Pi", Needs.DEVICE)
def _retain(caller: Caller, device: int) -> int:
    devices.require_device(device)
    caller.process.retained += 1
    return PRIMARY_CONTEXT


@call("cuDevicePrimaryCtxRelease cuDevicePrimaryCtxRelease_v2", "i", Needs.DEVICE)
def _release(caller: Caller, device: int) -> None:
    devices.require_device(device)
    require(caller.process.retained, Status.INVALID_CONTEXT)
    caller.process.retained -= 1


@call("cuDevicePrimaryCtxReset cuDevicePrimaryCtxReset_v2", "i", Needs.DEVICE)
def _reset(caller: Caller, device: int) -> None:
    devices.require_device(device)
    devices.reset(caller)


@call("cuDevicePrimaryCtxGetState", "iII", Needs.DEVICE)
def _state(caller: Caller, device: int) -> tuple[int, int]:
    devices.require_device(device)
    return caller.process.device_flags, caller.process.retained > 0


@call("cuDevicePrimaryCtxSetFlags cuDevicePrimaryCtxSetFlags_v2", "iu", Needs.DEVICE)
def _set_flags(caller: Caller, device: int, flags: int) -> None:
    devices.require_device(device)
    devices.set_flags(caller, flags)


@call("cuCtxCreate_v2", "Pui", Needs.DEVICE)
def _create(caller: Caller, flags: int, device: int) -> int:
    _set_flags(caller, device, flags)
    caller.contexts.append(caller.process.handle_for(_Created()))
    return caller.contexts[-1]


@call("cuCtxCreate_v4", "Ppui", Needs.DEVICE)
def _create_with(caller: Caller, parameters: int, flags: int, device: int) -> int:
    if parameters and any(caller.channel.unpack("<8xi4xQ", parameters)):
        raise Unsupported("with an affinity or for graphics")
    return _create(caller, flags, device)


@call("cuCtxDestroy cuCtxDestroy_v2", "p", Needs.DEVICE)
def _destroy(caller: Caller, context: int) -> None:
    require(isinstance(caller.process.handles.pop(context, None), _Created), Status.INVALID_CONTEXT)
    caller.contexts = [each for each in caller.contexts if each != context]


@call("cuCtxGetCurrent", "P", Needs.DEVICE)
def _current(caller: Caller) -> int:
    return caller.contexts[-1] if caller.contexts else 0


@call("cuCtxSetCurrent", "p", Needs.DEVICE)
def _set_current(caller: Caller, context: int) -> None:
    if context:
        _require_context(caller, context)
    caller.contexts[-1:] = [context] if context else []


@call("cuCtxPushCurrent cuCtxPushCurrent_v2", "p", Needs.DEVICE)
def _push(caller: Caller, context: int) -> None:
    _require_context(caller, context)
    caller.contexts.append(context)


@call("cuCtxPopCurrent cuCtxPopCurrent_v2", "p", Needs.DEVICE)
def _pop(caller: Caller, result: int) -> None:
    require(caller.contexts, Status.INVALID_CONTEXT)
    context = caller.contexts.pop()
    if result:
        caller.channel.write(result, context.to_bytes(8, "little"))


@call("cuCtxGetApiVersion", "-I")
def _api_version(caller: Caller) -> int:
    return 3020
