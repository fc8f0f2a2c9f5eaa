"""Where one activation of a function keeps its registers, parameters and local variables."""

from ptxtool.emulator.abi import CALL_HEADER, padded
from ptxtool.emulator.translate.linkage import (
    Linkage,
    argument_register,
    parameter_offsets,
    result_in_memory,
)
from ptxtool.emulator.translate.values import U64, IrWriter, Type, Value, unsigned
from ptxtool.formats.ptx.body import Scope
from ptxtool.formats.ptx.declarations import Declaration
from ptxtool.formats.ptx.literals import Unreadable
from ptxtool.formats.ptx.module import Function, inner_name

Register = tuple[str, int]  # its name in the IR, and its width
CARRY: Register = ("%carry", 1)


class Frame:
    """In the IR, %call is the call record, %thread the thread's, %result the result and %locals
    the local frame."""

    def __init__(self, linkage: Linkage, function: Function) -> None:
        self.linkage, self.function = linkage, function
        self.code = IrWriter()
        self.scope = Scope()
        self.scope.declared = {each.name: each for each in function.parameters + function.results}
        if len(function.results) > 1:
            raise Unreadable("the emulator does not implement functions with several results")
        self.offsets = dict(zip(function.parameters, parameter_offsets(function), strict=True))
        # Registers are kept in memory only if they are read where their value is not at hand.
        self.known: dict[str, Value] = {}
        self.loaded: dict[str, int] = {}
        self._stores: list[tuple[int, str]] = []
        self._registers: dict[tuple[Scope, str], Register | None] = {}
        self.buffers: dict[str, int] = {}  # the .param variables of its calls, with their sizes
        self.record_size = 0  # for the calls that it makes
        self.locals: dict[tuple[int, str], int] = {}
        self.local_size, self.local_align = 0, 1
        self.moves_stack = False
        self.swapped: set[str] = set()  # the addresses of its compare-and-swaps, as written
        self.unused_results: set[int] = set()  # the sites of atomics that have such
        self.guesses: dict[int, bool] = {}  # the loads that feed those
        size = sum(each.size for each in function.results)
        self.result = "%result" if result_in_memory(size) else self.buffer("result", 8)
        self.in_registers = {  # each has a buffer too, which the optimiser removes
            each: (index, self.buffer(f"argument{index}", 8))
            for each, offset in self.offsets.items()
            if not function.is_kernel
            and (index := argument_register(offset, each.size)) is not None
        }

    def register(self, scope: Scope, name: str) -> Register | None:
        try:
            return self._registers[scope, name]
        except KeyError:
            declaration, owner = scope.find(name) or (None, scope)
            register = None
            if declaration and declaration.space == "reg":
                if declaration.shape:
                    raise Unreadable("the emulator does not implement vector registers") from None
                register = f'%"r{owner.number}.{name}"', declaration.bits
            self._registers[scope, name] = register
            return register

    def get(self, register: Register, type: Type) -> Value:
        slot, bits = register
        if slot not in self.known:
            self.loaded[slot] = bits
            whole = type if type.bits == bits else unsigned(bits)
            self.known[slot] = self.code.value(whole, f"load {whole.ir}, ptr {slot}")
        return self.known[slot].cast(type)

    def set(self, register: Register, value: Value) -> None:
        slot, bits = register
        if value.type.bits != bits:
            value = value.cast(unsigned(bits))
        self.known[slot] = value
        self._stores.append((len(self.code.lines), slot))
        self.code.emit(f"store {value}, ptr {slot}")

    def discard_from(self, line: int) -> None:
        del self.code.lines[line:]
        while self._stores and self._stores[-1][0] >= line:
            self._stores.pop()
        self.known = {}

    def never_written(self) -> list[str]:
        written = {slot for _, slot in self._stores}
        return [slot for slot in self.loaded if slot not in written]

    def drop_unread_stores(self) -> None:
        for line, slot in self._stores:
            if slot not in self.loaded:
                self.code.lines[line] = ""

    def place(self, scope: Scope, name: str) -> tuple[str, Value]:
        """The state space of a variable or function, and its address there."""
        declaration, owner = scope.find(name) or (None, scope)
        if declaration and self.function.is_kernel and declaration in self.offsets:
            return "param", self.code.constant(U64, self.offsets[declaration])
        # To take a parameter's address is to copy it to the local frame.
        if declaration and (declaration.space == "local" or (owner.number, name) in self.locals):
            return "local", Value(self.code, U64, "%locals") + self.local_offset(owner, declaration)
        if declaration and declaration.space == "param":
            raise Unreadable(f"the address of '{name}' cannot be taken")
        inner = inner_name(self.function.name, declaration) if declaration else name
        space, address = self.linkage.symbols.place(inner)
        return space, self.code.constant(U64, address)

    def local_offset(self, owner: Scope, variable: Declaration) -> int:
        key = owner.number, variable.name
        if key not in self.locals:
            self.locals[key] = padded(self.local_size, variable.align)
            self.local_size = self.locals[key] + variable.size
            self.local_align = max(self.local_align, variable.align)
        return self.locals[key]

    def parameter(self, scope: Scope, name: str) -> tuple[str, int] | None:
        """The host pointer and size of a .param variable that is only ever used by name."""
        declaration, owner = scope.find(name) or (None, scope)
        if not declaration or declaration.space != "param" or (owner.number, name) in self.locals:
            return None
        size = declaration.size
        if owner is self.scope and declaration in self.function.results:
            return self.result, size
        if owner is self.scope and declaration in self.offsets:
            return None if self.function.is_kernel else (self.argument(declaration), size)
        depth = 0  # calls follow one another, so they can share their buffers
        while owner.parent:
            owner, depth = owner.parent, depth + 1
        return self.buffer(f"{depth}.{name}", size), size

    def argument(self, parameter: Declaration) -> str:
        if parameter in self.in_registers:
            return self.in_registers[parameter][1]
        return self.offset("%call", self.offsets[parameter])

    def buffer(self, name: str, size: int) -> str:
        slot = f'%"p{name}.{size}"'
        self.buffers[slot] = padded(size or 1)
        return slot

    def offset(self, base: str, offset: int) -> str:
        return self.code.name(f"getelementptr i8, ptr {base}, i64 {offset}") if offset else base

    def copy(self, destination: str, source: str, size: int) -> None:
        if size in (1, 2, 4, 8):
            word = self.code.name(f"load i{8 * size}, ptr {source}, align 1")
            self.code.emit(f"store i{8 * size} {word}, ptr {destination}, align 1")
        else:
            self.code.emit(
                f"call void @llvm.memcpy(ptr {destination}, ptr {source}, i64 {size}, i1 0)"
            )

    def outgoing(self, size: int) -> str:
        self.record_size = max(self.record_size, size, CALL_HEADER)
        return "%record"
