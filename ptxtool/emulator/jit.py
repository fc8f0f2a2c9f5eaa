"""Compiles a function quickly at its first call, and again with optimisation once it is hot.

Most of a test's code runs once or never, and optimising it would take longer than running it.
"""

import re
from functools import cache

import llvmlite.binding as llvm

from ptxtool.emulator import host
from ptxtool.emulator.function import START, translate
from ptxtool.emulator.native import native
from ptxtool.emulator.symbols import Symbols
from ptxtool.emulator.translate.accesses import DEVICE_MEMORY
from ptxtool.emulator.translate.guesses import Guesses
from ptxtool.emulator.translate.linkage import Linkage, pointer
from ptxtool.emulator.translate.prototypes import Callees
from ptxtool.formats.ptx.literals import Unreadable
from ptxtool.support.errors import InputError, InternalError, message

_DEFINED = re.compile(r"^define [^@]*@(\w+)", re.MULTILINE)
_CALLED = re.compile(r"@(\w+)(?=\()")
# Statements executed before a function counts as hot: about what optimising it costs.
_HOT_AFTER, _HOT_AFTER_EACH = 2_000_000, 50_000
_LARGE = 1500  # statements, from which the time to optimise grows much faster than their number
_STEPS = 16
_MOST_INLINED_READS = 100  # the race checker's part of more would triple the time to compile


class Jit:
    def __init__(self, symbols: Symbols, counts_calls: bool, checks_races: bool) -> None:
        self._symbols = symbols
        count = len(symbols.functions) or 1
        self._entries, self._heat = host.words(count), host.words(count)
        self._compiled: dict[tuple[int, int | None], int] = {}
        self._earned: dict[int, int] = {}
        self.linkage = Linkage(
            symbols,
            Callees(symbols.functions),
            host.address_of(self._entries),
            host.address_of(self._heat),
            counts_calls,
            checks_races,
            Guesses(symbols.module),
            {},
            {0: 0},
        )
        self._quick, self._thorough = _target_machine(0), _target_machine(2)
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine(0))
        for number in range(len(symbols.functions)):
            self._entries[number] = native().addresses["missing"]

    def compile(self, number: int) -> int:
        """The address of a function's first, quickly compiled code."""
        if (number, None) not in self._compiled:
            name = f"quick.{number}"
            self._heat[number], self._earned[number] = self._budget(number), _STEPS
            text = _linked(self._translate(number, name, None).replace(DEVICE_MEMORY, ""), set())
            self._entries[number] = self._compiled[number, None] = self._load(
                text, name, self._quick
            )
        return self._compiled[number, None]

    def heated(self, number: int, entry: int, will_be_called_again: bool) -> int:
        """Optimised code that takes over at a function's START or at the head of a loop, or 0 to
        go on for a while without. Each entry is compiled apart, so each has to earn that."""
        if (
            entry != START
            and (number, entry) not in self._compiled
            and self._earned[number] < _STEPS
        ):
            self._earned[number] += 1
            self._heat[number] = self._budget(number) // _STEPS
            return 0
        if entry != START and will_be_called_again and (number, START) not in self._compiled:
            self._optimise(number, START)
            return self.heated(number, entry, False)
        return self._optimise(number, entry)

    def _budget(self, number: int) -> int:
        body = self._symbols.functions[number].body or range(0)
        size = self._symbols.module.text.count(";", body.start, body.stop)
        return _HOT_AFTER + _HOT_AFTER_EACH * size * max(1, size**2 // _LARGE**2)

    def _optimise(self, number: int, entry: int) -> int:
        if (number, entry) not in self._compiled:
            name, (inlined, names) = f"hot.{number}.{entry}", _inlined()
            text = self._translate(number, name, entry)
            if text.count("@read_") > _MOST_INLINED_READS:
                names = {each for each in names if not each.startswith("read_")}
            text = _linked(text, names) + inlined
            self._compiled[number, entry] = self._load(text, name, self._thorough, optimise=True)
            self._earned[number] = 0
            if entry == START:
                self._entries[number] = self._compiled[number, entry]
        return self._compiled[number, entry]

    def close(self) -> None:
        self._engine.close()

    def _translate(self, number: int, name: str, entry: int | None) -> str:
        try:
            return translate(self.linkage, number, name, entry)
        except Unreadable as error:
            function = self._symbols.functions[number].name
            raise InputError(f"{self._symbols.module.name}: in '{function}': {error}") from None

    def _load(
        self, text: str, name: str, machine: llvm.TargetMachine, *, optimise: bool = False
    ) -> int:
        header = (
            f'target triple = "{machine.triple}"\ntarget datalayout = "{machine.target_data}"\n'
        )
        with llvm.create_context() as context:
            try:
                module = llvm.parse_assembly(header + text, context)
                module.verify()
            except RuntimeError as error:
                problem = message("the emulator made invalid IR", *str(error).splitlines()[:4])
                raise InternalError(problem) from None
            with module:
                if optimise:
                    options = llvm.create_pipeline_tuning_options(speed_level=2)
                    passes = llvm.create_pass_builder(machine, options)
                    passes.getModulePassManager().run(module, passes)
                code = machine.emit_object(module)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        return int(self._engine.get_function_address(name))


def _linked(text: str, defined: set[str]) -> str:
    """LLVM's fast instruction selector can call an address, but not a far symbol."""
    callees = {name: pointer(at) for name, at in native().addresses.items() if name not in defined}
    return _CALLED.sub(lambda call: callees.get(call[1], call[0]), text)


@cache
def _inlined() -> tuple[str, set[str]]:
    """The checks that hot code has its own copies of, and their names."""
    names = set(_DEFINED.findall(native().inlined))
    return _linked(native().inlined, names), names


def _target_machine(level: int) -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.initialize_native_asmparser()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        llvm.get_host_cpu_name(),
        llvm.get_host_cpu_features().flatten(),
        opt=level,
        jit=True,
    )
