"""Errors by name, versions, and functions by name."""

import re
from collections.abc import Mapping

from ptxtool.cudahost.calls.table import Needs, call
from ptxtool.cudahost.channel import Tool
from ptxtool.cudahost.process import Caller
from ptxtool.cudahost.status import STATIC_RUNTIME, Refusal, Status, require
from ptxtool.support.errors import message

_UNKNOWN = "unrecognized error code"
# Those that people search for, and that their names do not spell.
_TEXTS: dict[int, str] = {
    Status.SUCCESS: "no error",
    Status.INVALID_VALUE: "invalid argument",
    Status.OUT_OF_MEMORY: "out of memory",
    Status.INVALID_CONFIGURATION: "invalid configuration argument",
    Status.INVALID_DEVICE: "invalid device ordinal",
    Status.NO_IMAGE: "no kernel image is available for execution on the device",
    Status.ILLEGAL_ADDRESS: "an illegal memory access was encountered",
    Status.OUT_OF_RESOURCES: "too many resources requested for launch",
    Status.ASSERT: "device-side assert triggered",
    Status.LAUNCH_FAILURE: "unspecified launch failure",
    Status.NOT_SUPPORTED: "operation not supported",
}
_PER_THREAD_STREAMS = 2


@call("cudaPeekAtLastError", "", Needs.NOTHING, is_raw=True)
def _peek(caller: Caller) -> int:
    return caller.process.sticky or caller.last_error


@call("cudaGetLastError", "", Needs.NOTHING, is_raw=True)
def _take(caller: Caller) -> int:
    error, caller.last_error = _peek(caller), 0
    return error


def _named(names: Mapping[str, int], error: int) -> str:
    return next((name for name, own in names.items() if own == error), "")


@call("cudaGetErrorName", "i", Needs.NOTHING, is_raw=True)
@call("cuGetErrorName", "iP", Needs.NOTHING)
def _name(caller: Caller, error: int) -> int:
    headers = caller.process.session.headers
    name = _named(headers.driver_errors if caller.is_in_driver else headers.runtime_errors, error)
    require(name or not caller.is_in_driver)
    return caller.lasting_string(name or _UNKNOWN)


@call("cudaGetErrorString", "i", Needs.NOTHING, is_raw=True)
@call("cuGetErrorString", "iP", Needs.NOTHING)
def _text(caller: Caller, error: int) -> int:
    headers = caller.process.session.headers
    require(_named(headers.driver_errors, error) or not caller.is_in_driver)
    name = _named(headers.runtime_errors, error).removeprefix("cudaError")
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return caller.lasting_string(_TEXTS.get(error) or words or _UNKNOWN)


@call("cudaRuntimeGetVersion cudaDriverGetVersion cuDriverGetVersion", "I", Needs.NOTHING)
def _version(caller: Caller) -> int:
    return caller.process.session.headers.version


@call("cuGetProcAddress_v2 cudaGetDriverEntryPointByVersion", "sPipI", Needs.NOTHING)
def _function_and_outcome(caller: Caller, name: str, version: int, flags: int) -> tuple[int, int]:
    session = caller.process.session
    forms = session.headers.driver_symbols.get(name, [])
    is_wanted = flags & _PER_THREAD_STREAMS
    known = [
        s for since, s in forms if since <= version and (is_wanted or not re.search("_pt..$", s))
    ]
    if not known:
        return 0, 2 if forms else 1
    table = caller.channel.tools[Tool.DRIVER_FUNCTIONS]
    return caller.channel.unpack("<Q", table + 8 * session.names.index(known[-1]))[0], 0


@call("cuGetProcAddress", "sPip", Needs.NOTHING)
def _function(caller: Caller, name: str, version: int, flags: int) -> int:
    address, _ = _function_and_outcome(caller, name, version, flags)
    require(address, Status.NOT_FOUND)
    return address


@call("cuGetExportTable", "", Needs.NOTHING)
def _private_table(caller: Caller) -> None:
    """It is how NVIDIA's own runtime starts, wherever it is: in cuBLAS, or in a Python module."""
    caller.process.session.fail(
        message(f"the program or a library {STATIC_RUNTIME[0]}", STATIC_RUNTIME[1])
    )
    raise Refusal(Status.NOT_SUPPORTED)


@call("cudaProfilerStart cudaProfilerStop")
def _profile(caller: Caller) -> None:
    """With no profiler attached, they do nothing on a GPU either."""
