"""Compiles a function quickly at its first call, and again with optimisation once it is hot.

Most of a test's code runs once or never, and optimising it would take longer than running it.
"""

import ctypes
import re
from pathlib import Path
from string import Template

import llvmlite.binding as llvm

from ptxtool.errors import InputError, InternalError, message
from ptxtool.formats.ptx.literals import Unreadable
from ptxtool.run.emulator import abi, host
from ptxtool.run.emulator.symbols import Symbols
from ptxtool.run.emulator.translate.function import translate
from ptxtool.run.emulator.translate.linkage import Linkage, pointer, signature

_DECLARATIONS = """
declare i64 @stop(i64, i64, i64, i64, ptr) nounwind
declare preserve_allcc void @pause() nounwind
"""
_EXPORTED = re.compile(r"^define (?!internal)[^@]*@(\w+)", re.MULTILINE)
_CALLED = re.compile(r"@(\w+)(?=\()")
# Calls and loop iterations before a function counts as hot: about what optimising it costs.
_HOT_AFTER, _HOT_AFTER_PER_BYTE = 100_000, 20


class Jit:
    def __init__(self, symbols: Symbols, tables: int, grid: int, counts_calls: bool) -> None:
        self._symbols = symbols
        count = len(symbols.functions) or 1
        self._entries, self._heat = host.words(count), host.words(count)
        self._signatures = host.words(2 * count)
        self._optimised: dict[tuple[int, int], int] = {}
        self.linkage = Linkage(
            symbols,
            grid,
            host.address_of(self._entries),
            host.address_of(self._heat),
            counts_calls,
            {},
        )
        self._quick, self._thorough = _target_machine(0), _target_machine(2)
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine(0))
        constants = self._constants(tables, grid)
        runtime, checks = (
            Template(Path(__file__).with_name(name).read_text()).substitute(constants)
            for name in ("runtime.ll", "checks.ll")
        )
        self._checks_inlined = _DECLARATIONS + checks.replace("\ndefine ", "\ndefine internal ")
        missing = self._load(runtime + checks, "missing", self._thorough)
        self._runtime = {
            name: pointer(self._engine.get_function_address(name))
            for name in _EXPORTED.findall(runtime + checks)
        }
        sweep = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)
        self.sweep = sweep(self._engine.get_function_address("sweep"))
        for number, function in enumerate(symbols.functions):
            self._entries[number] = missing
            self._heat[number] = _HOT_AFTER + _HOT_AFTER_PER_BYTE * len(function.body or ())
            self._signatures[2 * number], self._signatures[2 * number + 1] = signature(function)

    def compile(self, number: int) -> int:
        """The address of a function's first, quickly compiled code."""
        name = f"quick.{number}"
        # LLVM's fast instruction selector can call an address, but not a far symbol.
        text = (
            self._translate(number, name, None).replace(", !tbaa !2", "").replace(", !tbaa !4", "")
        )
        text = _CALLED.sub(lambda call: self._runtime.get(call[1], call[0]), text)
        self._entries[number] = code = self._load(text, name, self._quick)
        return code

    def optimise(self, number: int, entry: int) -> int:
        """Optimised code that takes over at a function's start (-1) or at the head of a loop."""
        if (number, entry) not in self._optimised:
            name = f"hot.{number}.{entry}"
            text = self._translate(number, name, entry) + self._checks_inlined
            self._optimised[number, entry] = self._load(text, name, self._thorough, optimise=True)
            if entry < 0:
                self._entries[number] = self._optimised[number, entry]
        return self._optimised[number, entry]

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

    def _constants(self, tables: int, grid: int) -> dict[str, object]:
        processor = host.processor()
        local = tables + 8 * (abi.WINDOWS["local"] >> abi.SLOT_BITS)
        return {
            **vars(abi),
            **{f"STATE_{each.name}": each.value for each in abi.State},
            **{f"THREAD_{each.name}": each.value for each in abi.Thread},
            **{f"GRID_{each.name}": pointer(grid + 8 * each) for each in abi.Grid},
            "REACH_COUNT": len(abi.REACH),
            "REACH_BASES": ", ".join(f"i64 {base}" for base, _ in abi.REACH.values()),
            "REACH_FORBIDDEN": ", ".join(f"i64 {-bound}" for _, bound in abi.REACH.values()),
            "TABLES": pointer(tables),
            "LOCAL": abi.WINDOWS["local"],
            "CODE": self._symbols.code,
            "LOCAL_READ_END": pointer(local),
            "LOCAL_WRITE_END": pointer(local + 8 * abi.SLOTS),
            "LOCAL_DELTA": pointer(local + 16 * abi.SLOTS),
            "ENTRIES": pointer(self.linkage.entries),
            "SIGNATURES": pointer(host.address_of(self._signatures)),
            "FUNCTION_COUNT": len(self._symbols.functions),
            "SWITCH": processor.switch,
            "SWITCH_REGISTERS": processor.constraints,
            "RETURN_ADDRESS_SIZE": processor.return_address_size,
        }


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
