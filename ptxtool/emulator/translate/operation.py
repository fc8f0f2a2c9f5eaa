"""One instruction as a rule sees it: its types, modifiers and operands, and ways to stop."""

import re

from ptxtool.emulator import abi
from ptxtool.emulator.abi import State
from ptxtool.emulator.translate.frame import Frame
from ptxtool.emulator.translate.special import special_register
from ptxtool.emulator.translate.values import PRED, U64, Type, Value, join, unsigned
from ptxtool.formats.ptx.body import Statement
from ptxtool.formats.ptx.declarations import NAME
from ptxtool.formats.ptx.literals import Unreadable, integer, is_literal, literal_bits

_DISPLACED = re.compile(rf"({NAME})([+-].+)?")


class Operation:
    def __init__(
        self,
        frame: Frame,
        statement: Statement,
        name: str = "",
        types: tuple[Type, ...] = (),
        modifiers: frozenset[str] = frozenset(),
    ) -> None:
        self.frame, self.code = frame, frame.code
        self.site, self.scope, _, self.opcode, self._operands, self.used_bytes = statement
        self.name, self.types, self.modifiers = name, types, modifiers
        self.type = types[0] if types else U64
        self.count = len(self._operands)
        self.unused = set(range(self.count))

    def has(self, modifier: str) -> bool:
        return modifier in self.modifiers

    def which(self, choices: str, default: str | None = None) -> str:
        """The one modifier among these that it has."""
        found = self.modifiers.intersection(choices.split())
        if len(found) == 1:
            return next(iter(found))
        if found or default is None:
            raise self.refusal()
        return default

    def refusal(self) -> Unreadable:
        return Unreadable(f"the emulator does not implement '{self.opcode}' in this form")

    def operand(self, index: int) -> str:
        if not 0 <= index < self.count:
            raise self.refusal()
        self.unused.discard(index)
        return self._operands[index]

    def source(self, index: int, type: Type | None = None) -> Value:
        return self.read(self.operand(index), type or self.type)

    def sources(self, count: int) -> list[Value]:
        """The operands after the destination, in the instruction's type."""
        return [self.read(self.operand(index), self.type) for index in range(1, count + 1)]

    def elements(self, index: int, count: int) -> list[str]:
        """The parts of a vector operand."""
        parts = self.operand(index).strip("{}").split(",")
        if len(parts) != count:
            raise self.refusal()
        return parts

    def result(self, value: Value, second: Value | None = None) -> None:
        """Write the destination, which for some instructions can be a pair: d|p."""
        first, _, other = self.operand(0).partition("|")
        self.write(first, value)
        if other:
            if second is None:
                raise self.refusal()
            self.write(other, second)

    def read(self, text: str, type: Type) -> Value:
        if register := self.frame.register(self.scope, text) if text else None:
            if register[1] < type.bits or (type is PRED) != (register[1] == 1):
                raise Unreadable(f"'{text}' is not a .{type.name} register")
            return self.frame.get(register, type)
        if not text:
            raise self.refusal()
        if is_literal(text):
            bits = (
                int(integer(text) != 0)
                if type is PRED
                else literal_bits(text, type.bits, type.kind == "f")
            )
            text = f"bitcast (i{type.bits} {bits} to {type.ir})" if type.kind == "f" else str(bits)
            return Value(self.code, type, text)
        if text[0] == "!":
            return ~self.read(text[1:], PRED)
        if text[0] == "{":
            parts = text[1:-1].split(",")
            return join([self.read(part, self._part(type, parts)) for part in parts]).cast(type)
        if text[0] == "%" and not self.scope.find(text.partition("+")[0]):
            return special_register(self.frame, text).cast(type)
        return self._displaced(text)[1].cast(type)

    def write(self, text: str, value: Value) -> None:
        if register := self.frame.register(self.scope, text):
            if register[1] < value.type.bits or (value.type.bits == 1) != (register[1] == 1):
                raise Unreadable(f"'{text}' is not a .{value.type.name} register")
            self.frame.set(register, value)
        elif text[:1] == "{":
            parts = text[1:-1].split(",")
            for part, bits in zip(parts, value.split(self._part(value.type, parts)), strict=True):
                self.write(part, bits)
        elif text != "_":
            raise Unreadable(f"'{text}' is not a register")

    def _part(self, whole: Type, parts: list[str]) -> Type:
        if len(parts) > 1 and (len(parts) not in (2, 4) or whole.bits < 8 * len(parts)):
            raise self.refusal()
        return unsigned(whole.bits // len(parts))

    def _displaced(self, text: str) -> tuple[str, Value]:
        """For `base+offset`: the state space, if the base is a variable, and the sum."""
        match = _DISPLACED.fullmatch(text)
        if not match:
            return "", self.code.constant(U64, integer(text))
        if register := self.frame.register(self.scope, match[1]):
            space, base = "", self.frame.get(register, unsigned(register[1]))
        else:
            space, base = self.frame.place(self.scope, match[1])
        return space, (base + integer(match[2]) if match[2] else base).cast(U64)

    def address(self, index: int, reach: str) -> tuple[str, Value]:
        """An operand in brackets: the kind of access that it makes, and its address."""
        text = self.operand(index)
        if text[:1] + text[-1:] != "[]":
            raise self.refusal()
        space, address = self._displaced(text[1:-1])
        if reach == "param" and not self.frame.function.is_kernel:
            reach = "local"  # where a function's parameters go when their address is taken
        if space and reach in ("generic", "atomic"):
            return reach, address + abi.WINDOWS.get(space, 0)
        if space and space != reach:
            raise Unreadable(f"{text} is not in the .{reach} space")
        return reach, address

    def call(self, function: str, *arguments: object) -> None:
        """A function of native/ that acts for the thread."""
        self.code.emit(f"call void @{function}({', '.join(map(str, ['ptr %thread', *arguments]))})")

    def parameter(self, index: int, size: int) -> str | None:
        """A host pointer, if the operand names an argument or result of a call."""
        match = _DISPLACED.fullmatch(self.operand(index)[1:-1])
        found = self.frame.parameter(self.scope, match[1]) if match else None
        if not match or not found:
            return None
        offset = integer(match[2]) if match[2] else 0
        if not 0 <= offset <= abi.padded(found[1]) - size:
            raise Unreadable(f"{self.operand(index)} is outside the parameter")
        return self.frame.offset(found[0], offset)

    def wait(self, state: int | Value, *operands: Value) -> Value:
        """Let other threads run until the wait is over, and go on with its result."""
        word = state if isinstance(state, Value) else self.code.constant(U64, state)
        first, second = [*(each.bits().cast(U64) for each in operands), "i64 0", "i64 0"][:2]
        where = f"i64 {self.site}, ptr %call"
        return self.code.call(U64, "wait_as", "ptr %thread", word, first, second, where)

    def leave(self, terminator: str) -> None:
        """End the basic block. Whatever follows without a label is never reached."""
        self.code.emit(f"{terminator}\n{self.code.label()}:")

    def fail(self, state: State, reason: str = "") -> None:
        self.frame.linkage.reasons[self.site, state] = reason
        self.code.call(U64, "stop", f"i64 {state}, i64 0, i64 0, i64 {self.site}, ptr %call")
        self.leave("unreachable")

    def require(self, condition: Value, complaint: str) -> None:
        with self.code.when(~condition):
            self.fail(State.BAD_OPERAND, complaint)
