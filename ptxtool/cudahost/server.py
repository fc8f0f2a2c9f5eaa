"""Answer the calls of every thread of every process that the program starts."""

import os
import re
import struct
import threading
import traceback
from collections.abc import Callable
from concurrent import futures
from contextlib import suppress
from functools import partial

from ptxtool.cudahost.calls import table
from ptxtool.cudahost.channel import Channel, Gone, Tool
from ptxtool.cudahost.process import PRIMARY_CONTEXT, Caller, Process
from ptxtool.cudahost.session import Session
from ptxtool.cudahost.status import Refusal, Status, Unsupported, require
from ptxtool.emulator.driver import write_to_descriptor
from ptxtool.support.errors import ToolError, message

_HELLO = struct.Struct("<6Q")
# A stream or an event knows its context, and OpenMP's helper threads have no current one.
_BRINGS_ITS_CONTEXT = re.compile("cu(Stream|Event)(?!Create)|cuLaunch|Async")
_LAST_KERNELS_SECONDS = 30  # one may wait for the program, and so never end


class Server:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._calls = [(name, table.find(name)) for name in session.names]
        self._processes: dict[tuple[int, int], Process] = {}  # by pid, and when its program began
        self._ended_early: list[Process] = []  # with work left
        # A thread knocks by opening this through /proc, so nothing has to inherit it or listen.
        self._knocks, door = os.pipe()
        self.environment = {"PTXTOOL_SERVER": str(os.getpid()), "PTXTOOL_SERVER_DOOR": str(door)}

    def start(self) -> None:
        self._in_background(self._admit)

    def finish(self) -> None:
        """A kernel that nobody waited for may yet go wrong, or have printed."""
        processes = [*self._processes.values(), *self._ended_early]
        unfinished = [work for each in processes for work in each.streams.unfinished()]
        for work in futures.wait(unfinished, _LAST_KERNELS_SECONDS).done:
            with suppress(Gone):
                work.result()
        if any(each.streams.has_kernels_left for each in processes):
            headline = "the program ended before its last kernel, which could not be checked"
            self._session.fail(message(headline, "call cudaDeviceSynchronize before it ends"))
        for printed in (printed for each in processes for printed in list(each.printed)):
            write_to_descriptor(*printed)

    def _in_background(self, task: Callable[[], None]) -> None:
        threading.Thread(target=task, daemon=True).start()

    def _admit(self) -> None:
        while True:
            pid, birth, to_it, from_it, is_helper, tools = _HELLO.unpack(
                os.read(self._knocks, _HELLO.size)
            )
            with suppress(OSError, Gone):  # it has died meanwhile
                process, channel = self._process(pid, birth), Channel(pid, to_it, from_it, tools)
                if is_helper:
                    process.helpers.put(channel)
                else:
                    self._in_background(partial(self._serve, Caller(process, channel)))

    def _process(self, pid: int, birth: int) -> Process:
        if (pid, birth) not in self._processes:
            parents = [each for (_, own), each in self._processes.items() if own == birth]
            for ended in [key for key in self._processes if not os.path.exists(f"/proc/{key[0]}")]:
                if (old := self._processes.pop(ended)).streams.unfinished():
                    self._ended_early.append(old)
            self._processes[pid, birth] = parents[0].forked() if parents else Process(self._session)
        return self._processes[pid, birth]

    def _serve(self, caller: Caller) -> None:
        channel, printed = caller.channel, caller.process.printed
        with suppress(Gone):
            while True:
                number, arguments = channel.next_call()
                caller.name, call = self._calls[number]
                answer = self._answer(caller, call, arguments)
                while printed:  # through the program's own streams, as the driver does
                    with suppress(IndexError):
                        descriptor, text = printed.popleft()
                        channel.use(Tool.PRINT, channel.copy_of(text), len(text), descriptor)
                channel.answer(answer)
        channel.close()

    def _answer(self, caller: Caller, call: table.Call | None, arguments: bytes) -> int:
        try:
            if not call:
                raise Unsupported
            _check_state(caller, call.needs)
            return call.carry_out(caller, arguments)
        except Refusal as refusal:
            status = refusal.status
        except Unsupported as form:
            what = " ".join([caller.name, *form.args])
            self._session.say("warning", f"the emulated GPU does not support {what}")
            status = Status.NOT_SUPPORTED
        except Gone:
            raise
        except ToolError as error:
            self._session.fail(str(error))
            status = Status.INVALID_IMAGE
        except Exception:
            self._session.fail(
                f"{traceback.format_exc()}this is a bug in ptxtool; please report it"
            )
            status = Status.LAUNCH_FAILURE
        if not caller.is_in_driver and status != Status.NOT_READY:
            caller.last_error = status
        return status


def _check_state(caller: Caller, needs: table.Needs) -> None:
    process = caller.process
    if needs == table.Needs.NOTHING:
        return
    if not caller.is_in_driver:
        process.is_initialised = True
        caller.contexts = caller.contexts or [PRIMARY_CONTEXT]
    require(process.is_initialised, Status.NOT_INITIALIZED)
    if needs == table.Needs.CONTEXT:
        require(caller.contexts or _BRINGS_ITS_CONTEXT.search(caller.name), Status.INVALID_CONTEXT)
        if process.sticky:
            raise Refusal(process.sticky)
