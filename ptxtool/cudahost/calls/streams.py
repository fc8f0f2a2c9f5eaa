"""Streams, events and calls back into the program."""

import time

from ptxtool.cudahost.calls.table import Needs, call
from ptxtool.cudahost.process import PRIMARY_CONTEXT, Caller
from ptxtool.cudahost.status import Status, require
from ptxtool.cudahost.streams import NON_BLOCKING, Event, Stream, Work

_LEAST_PRIORITY, _GREATEST_PRIORITY = 0, -5
_NO_TIMING = 2


@call("cudaStreamCreate", "P")
@call("cudaStreamCreateWithFlags cuStreamCreate", "Pu")
@call("cudaStreamCreateWithPriority cuStreamCreateWithPriority", "Pui")
def _create(caller: Caller, flags: int = 0, priority: int = 0) -> int:
    require(flags <= NON_BLOCKING)
    priority = min(_LEAST_PRIORITY, max(_GREATEST_PRIORITY, priority))
    return caller.process.handle_for(Stream(flags, priority))


@call("cudaStreamDestroy cuStreamDestroy cuStreamDestroy_v2", "p")
def _destroy(caller: Caller, stream: int) -> None:
    """Its work goes on."""
    caller.process.get(Stream, stream).thread.shutdown(wait=False)
    del caller.process.handles[stream]


@call("cudaStreamGetFlags cuStreamGetFlags", "pI")
def _flags(caller: Caller, stream: int) -> int:
    return caller.process.stream(stream).flags


@call("cudaStreamGetPriority cuStreamGetPriority", "pI")
def _priority(caller: Caller, stream: int) -> int:
    return caller.process.stream(stream).priority


@call("cudaStreamGetId cuStreamGetId", "pP")
def _identity(caller: Caller, stream: int) -> int:
    caller.process.stream(stream)
    return max(stream, 1)


@call("cuStreamGetCtx", "pP")
def _context(caller: Caller, stream: int) -> int:
    caller.process.stream(stream)
    return caller.contexts[-1] if caller.contexts else PRIMARY_CONTEXT


@call("cudaStreamGetDevice cuStreamGetDevice cudaStreamIsCapturing cuStreamIsCapturing", "pI")
def _zero(caller: Caller, stream: int) -> int:
    """The only device, and the status of a stream that is not being captured."""
    caller.process.stream(stream)
    return 0


@call("cudaDeviceGetStreamPriorityRange cuCtxGetStreamPriorityRange", "II", Needs.DEVICE)
def _priorities(caller: Caller) -> tuple[int, int]:
    return _LEAST_PRIORITY, _GREATEST_PRIORITY


@call("cudaStreamSynchronize cuStreamSynchronize", "p")
def _synchronise(caller: Caller, stream: int) -> None:
    caller.process.synchronise(caller.process.stream(stream))


def _query(caller: Caller, work: list[Work]) -> None:
    if not all(each.done() for each in work):
        time.sleep(0.0002)  # a program that asks in a loop would starve the kernel
    require(all(each.done() for each in work), Status.NOT_READY)
    caller.process.wait(work)


@call("cudaStreamQuery cuStreamQuery", "p")
def _query_stream(caller: Caller, stream: int) -> None:
    _query(caller, caller.process.streams.unfinished(caller.process.stream(stream)))


@call("cudaStreamWaitEvent cuStreamWaitEvent", "pp")
def _wait_for_event(caller: Caller, stream: int, event: int) -> None:
    process = caller.process
    process.streams.submit(process.stream(stream), lambda: None, process.get(Event, event).recorded)


@call("cudaLaunchHostFunc cuLaunchHostFunc", "ppp")
def _call_back(caller: Caller, stream: int, function: int, data: int) -> None:
    process, own = caller.process, caller.process.stream(stream)
    require(function)
    process.start_helper(caller.channel)
    process.submit(own, lambda: process.call_back(function, data))


@call("cudaStreamAddCallback cuStreamAddCallback", "ppp")
def _call_back_with_status(caller: Caller, stream: int, function: int, data: int) -> None:
    """This kind is called even after a fault."""
    process, own = caller.process, caller.process.stream(stream)
    require(function)
    process.start_helper(caller.channel)
    process.streams.submit(own, lambda: process.call_back(function, stream, process.fault, data))


@call("cudaEventCreate", "P")
@call("cudaEventCreateWithFlags cuEventCreate", "Pu")
def _create_event(caller: Caller, flags: int = 0) -> int:
    require(flags < 8)
    return caller.process.handle_for(Event(flags))


@call("cudaEventDestroy cuEventDestroy cuEventDestroy_v2", "p")
def _destroy_event(caller: Caller, event: int) -> None:
    caller.process.get(Event, event)
    del caller.process.handles[event]


@call("cudaEventRecord cudaEventRecordWithFlags cuEventRecord cuEventRecordWithFlags", "pp")
def _record(caller: Caller, event: int, stream: int) -> None:
    process = caller.process
    process.get(Event, event).recorded = process.streams.submit(
        process.stream(stream), time.perf_counter
    )


@call("cudaEventSynchronize cuEventSynchronize", "p")
def _synchronise_event(caller: Caller, event: int) -> None:
    caller.process.wait([caller.process.get(Event, event).recorded])


@call("cudaEventQuery cuEventQuery", "p")
def _query_event(caller: Caller, event: int) -> None:
    _query(caller, [*filter(None, [caller.process.get(Event, event).recorded])])


@call("cudaEventElapsedTime cuEventElapsedTime cuEventElapsedTime_v2", "Fpp")
def _elapsed(caller: Caller, *handles: int) -> float:
    events = [caller.process.get(Event, each) for each in handles]
    work = [each.recorded for each in events if each.recorded and not each.flags & _NO_TIMING]
    require(len(work) == len(events), Status.INVALID_HANDLE)
    _query(caller, work)
    start, end = (each.result() for each in work)
    assert isinstance(start, float) and isinstance(end, float)
    return 1000 * (end - start)
