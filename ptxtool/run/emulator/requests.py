"""Answers a thread that has stopped for the host, or ends the run if it has failed."""

import ctypes
import time

from ptxtool.run.emulator import abi, host, reports
from ptxtool.run.emulator.abi import State, Thread
from ptxtool.run.emulator.block import Block
from ptxtool.run.emulator.driver import Driver, FailedAssertion, Misuse
from ptxtool.run.emulator.faults import AbortingFault, Cause, Fault
from ptxtool.run.emulator.jit import Jit
from ptxtool.run.emulator.memory import Memory, WildAccess
from ptxtool.run.emulator.symbols import Symbols

_STDERR_FORMAT = "__ptxtool_stderr_format"  # our libc prints standard error through this one
_CAUSES: dict[int, Cause] = {State.TRAP: Cause.TRAP, State.REFUSED: Cause.NOT_EMULATED}


class Requests:
    def __init__(self, symbols: Symbols, memory: Memory, jit: Jit, driver: Driver) -> None:
        self._symbols, self._memory, self._jit, self._driver = symbols, memory, jit, driver
        if stderr_format := symbols.variable(_STDERR_FORMAT):
            driver.stderr_formats.add(stderr_format[0])

    def serve(self, block: Block, thread: int) -> None:
        state, first, second = block.states[thread], block.firsts[thread], block.seconds[thread]
        self._memory.map_local(block.local_memory(thread))
        cause, advice = _CAUSES.get(state, Cause.WILD), ""
        try:
            if state == State.CALL:
                block.results[thread] = self._call(block.word(thread, Thread.CALL), first)
            elif state == State.HOT:
                block.results[thread] = self._jit.optimise(first, second - 1)
            elif state == State.CLOCK:
                block.results[thread] = time.monotonic_ns()
            elif state == State.EXIT:
                block.states[thread] = State.DONE
            else:
                problem, advice = self._failure(state, first, second, block, thread)
                cause = Cause.MISALIGNED if problem.startswith("misaligned") else cause
                raise Misuse(problem)
            return
        except WildAccess as wild:
            address = wild.args[0]
            problem = (
                f"invalid read by the driver at {address:#x}: {self._memory.describe(address)}"
            )
        except Misuse as misuse:
            problem = str(misuse)
        except FailedAssertion as assertion:
            problem, cause = str(assertion), Cause.ASSERTION
        error = AbortingFault if cause == Cause.ASSERTION else Fault
        raise error(reports.failure(problem, self._symbols.module, block, thread, advice), cause)

    def _call(self, call: int, words: int) -> int:
        """The callee's code, or 0 if the call has been served."""
        number = host.word_at(call + 8) & (1 << abi.CALLEE_BITS) - 1
        function = self._symbols.functions[number]
        if function.body is not None:
            return self._jit.compile(number)
        if function.name not in self._driver.functions:
            raise Misuse(f"call of '{function.name}', which the image does not define")
        implementation, widths = self._driver.functions[function.name]
        arguments = [host.word_at(words + 8 * i) % (1 << bits) for i, bits in enumerate(widths)]
        ctypes.c_uint64.from_address(words).value = implementation(*arguments)
        return 0

    def _failure(
        self, state: int, first: int, second: int, block: Block, thread: int
    ) -> tuple[str, str]:
        """What went wrong, and advice."""
        if state == State.WILD_ACCESS:
            return reports.wild_access(self._memory, first, second), ""
        if state == State.WILD_CALL:
            number, rest = divmod(first - self._symbols.code, 16)
            if rest or not 0 <= number < len(self._symbols.functions):
                return f"call through {first:#x}, which is not the address of a function", ""
            name = self._symbols.functions[number].name
            return f"call of '{name}' through a pointer of another type", ""
        if state == State.OVERFLOW:
            return (
                "stack overflow",
                "recurse less deeply, move large arrays to the heap, or raise the limit",
            )
        if state == State.TRAP:
            return "trap", ""
        reason = self._jit.linkage.reasons[block.word(thread, Thread.SITE), state]
        return reason, "'--device gpu' runs the image on hardware" * (state == State.REFUSED)
