"""Answers a core that has come back for the host, or ends the run if something has failed."""

import ctypes

from ptxtool.device.interface import Services
from ptxtool.emulator import abi, host, reports
from ptxtool.emulator.abi import Block, Core, Outcome, State, Thread
from ptxtool.emulator.driver import Driver, FailedAssertion, Misuse
from ptxtool.emulator.faults import AbortingFault, Cause, Fault
from ptxtool.emulator.function import START
from ptxtool.emulator.jit import Jit
from ptxtool.emulator.memory import Memory, WildAccess
from ptxtool.emulator.stopped import Stopped, Windows
from ptxtool.emulator.symbols import Symbols
from ptxtool.support.errors import InputError, message

_STDERR_FORMAT = "__ptxtool_stderr_format"  # our libc prints standard error through this one
_EXHAUSTED = {
    Outcome.OUT_OF_MEMORY: "the host has no more memory for the emulator",
    Outcome.OUT_OF_TIME: "the launch has too many blocks or barriers to check for races",
}


class Requests:
    def __init__(self, symbols: Symbols, memory: Memory, jit: Jit, driver: Driver) -> None:
        self._symbols, self._memory, self._jit, self._driver = symbols, memory, jit, driver
        self._module = symbols.module
        if stderr_format := symbols.variable(_STDERR_FORMAT):
            driver.stderr_formats.add(stderr_format[0])

    def serve(
        self, windows: Windows, services: Services | None, core: Core, outcome: Outcome
    ) -> None:
        def stopped(record: int) -> Stopped:
            return Stopped(record, self._memory, windows)

        waits = outcome == Outcome.REQUEST and Thread.from_address(core.thread).state == State.MAIL
        if services and (waits or outcome == Outcome.IDLE):
            services.serve()
            return None
        if outcome == Outcome.REQUEST:
            return self._answer(stopped(core.thread))
        if outcome == Outcome.DEADLOCK:
            threads = stopped(Block.from_address(core.block).threads).peers()
            raise Fault(reports.deadlock(self._module, threads), Cause.DEADLOCK)
        if outcome == Outcome.DIVERGED:
            report = reports.divergence(self._module, map(stopped, (core.other, core.thread)))
            raise Fault(report, Cause.DEADLOCK)
        advice = f"run a smaller problem, or use {reports.TO_STOP_CHECKING}"
        raise InputError(message(_EXHAUSTED[outcome], advice))

    def _answer(self, stopped: Stopped) -> None:
        thread, cause, advice = stopped.thread, Cause.WILD, ""
        try:
            if thread.state == State.CALL:
                thread.result = self._call(stopped)
                return
            if thread.state == State.HOT:
                grid, number = stopped.grid, thread.first
                recurs = number == grid.kernel and grid.next_block < grid.block_limit
                thread.result = self._jit.heated(number, thread.second + START, recurs)
                return
            if thread.state & 0xFF == State.RACE:
                sites = list(self._jit.linkage.numbers)
                raise Fault(reports.race(self._module, stopped, sites), Cause.RACE)
            problem, cause, advice = self._failure(stopped)
        except WildAccess as wild:
            address = wild.args[0]
            problem = f"invalid read by the driver at {address:#x}: {stopped.describe(address)}"
        except Misuse as misuse:
            problem = str(misuse)
        except FailedAssertion as assertion:
            problem, cause = str(assertion), Cause.ASSERTION
        error = AbortingFault if cause == Cause.ASSERTION else Fault
        raise error(reports.failure(problem, self._module, stopped, advice), cause)

    def _call(self, stopped: Stopped) -> int:
        """The callee's code, or 0 if the call has been served."""
        number = host.word_at(stopped.thread.call + 8) & (1 << abi.CALLEE_BITS) - 1
        function, words = self._symbols.functions[number], stopped.thread.first
        if function.body is not None:
            return self._jit.compile(number)
        if function.name not in self._driver.functions:
            raise Misuse(f"call of '{function.name}', which the image does not define")
        implementation, widths = self._driver.functions[function.name]
        arguments = [host.word_at(words + 8 * i) % (1 << bits) for i, bits in enumerate(widths)]
        ctypes.c_uint64.from_address(words).value = implementation(stopped, *arguments)
        return 0

    def _failure(self, stopped: Stopped) -> tuple[str, Cause, str]:
        """What went wrong, its kind, and advice."""
        state, first = stopped.thread.state, stopped.thread.first
        if state == State.WILD_ACCESS:
            return *reports.wild_access(stopped, first, stopped.thread.second), ""
        if state == State.WILD_CALL:
            problem, advice = self._wild_call(first)
            return problem, Cause.WILD, advice
        if state == State.OVERFLOW:
            advice = "recurse less deeply, move large arrays to the heap, or raise the limit"
            return "stack overflow", Cause.WILD, advice
        if state == State.BAD_MBARRIER:
            advice = "initialise it once before any use, and arrive no more often than it expects"
            return "the mbarrier is not valid, or a count is out of its range", Cause.WILD, advice
        if state == State.TRAP:
            return "trap", Cause.TRAP, ""
        reason = self._jit.linkage.reasons[stopped.thread.site, state]
        if state == State.REFUSED:
            return reason, Cause.NOT_EMULATED, "'--device gpu' runs the image on hardware"
        return reason, Cause.WILD, ""

    def _wild_call(self, address: int) -> tuple[str, str]:
        number, rest = divmod(address - self._symbols.code, 16)
        if rest or not 0 <= number < len(self._symbols.functions):
            return f"call through {address:#x}, which is not the address of a function", ""
        return (
            f"call of '{self._symbols.functions[number].name}' through a pointer of another type",
            "on a GPU it would look for its arguments or leave its result in other registers",
        )
