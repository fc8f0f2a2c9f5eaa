"""Unions passed or returned by value.

clang gives a union the type of one of its members, and a value of that type leaves out the member's
padding, where another member may have data. Such a value travels as a type that has no holes.
"""

from functools import cache
from typing import NamedTuple

from ptxtool.ir.function import Function, Writer
from ptxtool.ir.instructions import Call, Instruction
from ptxtool.ir.layout import Layout
from ptxtool.ir.module import IrModule
from ptxtool.ir.types import Type
from ptxtool.ir.values import Operand


class _Copy(NamedTuple):
    """Where on the stack all the bytes of a value are."""

    slot: str
    offset: int
    is_in_union: bool


def repair(module: IrModule) -> None:
    types = _Types(module.layout)
    lossy = [name for name in module.types if types.loses_bytes(Type(name))]
    for function in module.functions(declared_too=True) if lossy else ():
        if function.may_use(*lossy):
            _Rewriter(types, function).rewrite()


def _is_union(own: Type) -> bool:
    return own.is_named and own.name.startswith("union.")


class _Types:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.loses_bytes = cache(self._loses_bytes)

    def _loses_bytes(self, own: Type) -> bool:
        if _is_union(own):
            return self._bits_in(own) < 8 * self.layout.size(own)
        if own.is_array:
            return bool(own.length) and self.loses_bytes(own.element)
        return any(self.loses_bytes(member) for _, member in self.layout.fields(own))

    def _bits_in(self, own: Type) -> int:
        if own.is_struct:
            return sum(self._bits_in(member) for _, member in self.layout.fields(own))
        return own.bits or own.length * self._bits_in(own.element)

    def data_size(self, own: Type) -> int:
        """Without the padding at its end, where a C++ class may keep another member."""
        fields = self.layout.fields(own)
        if not fields or _is_union(own):
            return self.layout.size(own)
        return fields[-1][0] + self.data_size(fields[-1][1])

    def passed(self, operand: Operand) -> Operand:
        if not (operand.by_value and self.loses_bytes(operand.by_value)):
            return operand
        return operand.with_by_value(self.solid(operand.by_value))

    def solid(self, own: Type) -> Type:
        return self.layout.solid(*self.layout.extent(own))


class _Rewriter:
    def __init__(self, types: _Types, function: Function) -> None:
        self._types, self._function = types, function
        self._slots = function.writer("slot")
        self._copies: dict[str, _Copy] = {}

    def rewrite(self) -> None:
        function, types = self._function, self._types
        signature = function.signature
        if function.is_definition:
            function.rewrite_calls(self._call)
            function.rewrite(self._load, "load")
            for part in function.instructions("extractvalue"):
                self._follow(part)
            function.rewrite(self._store, "store")
        if types.loses_bytes(signature.result):
            function.rewrite(self._return, "ret")
            signature = signature._replace(result=types.solid(signature.result))
        function.signature = signature._replace(
            parameters=(*map(types.passed, signature.parameters),)
        )
        if self._slots.lines:
            function.prepend(self._slots)

    def _slot(self, own: Type) -> str:
        return self._slots.value(f"alloca {self._types.solid(own)}")

    def _kept(self, name: str, own: Type, whole: str, out: Writer) -> str:
        """The old value, from one without holes."""
        slot = self._slot(own)
        self._copies[name] = _Copy(slot, 0, _is_union(own))
        out.add(f"store {self._types.solid(own)} {whole}, ptr {slot}")
        return f"load {own}, ptr {slot}"

    def _call(self, call: Call, out: Writer) -> Call | str:
        call = call._replace(arguments=tuple(map(self._types.passed, call.arguments)))
        if not self._types.loses_bytes(call.result):
            return call
        out.add(
            call._replace(
                name=(whole := out.name()), tail="", result=self._types.solid(call.result)
            )
        )
        return self._kept(call.name, call.result, whole, out)

    def _load(self, load: Instruction, out: Writer) -> str | None:
        if load.name in self._copies or not self._types.loses_bytes(load.type):
            return None
        operands = (Operand(self._types.solid(load.type)), load.operands[1])
        out.add(load._replace(name=(whole := out.name()), operands=operands, metadata=()))
        return self._kept(load.name, load.type, whole, out)

    def _follow(self, part: Instruction) -> None:
        whole, *indices = part.operands
        if copy := self._copies.get(whole.value):
            own, layout = whole.type, self._types.layout
            for index in (int(each.value) for each in indices):
                offset = copy.offset + layout.offset(own, [0, index])
                own = layout.fields(own)[index][1] if own.is_struct else own.element
                copy = _Copy(copy.slot, offset, copy.is_in_union or _is_union(own))
            self._copies[part.name] = copy

    def _store(self, store: Instruction, out: Writer) -> str | None:
        value, pointer = store.operands
        copy = self._copies.get(value.value)
        if not copy or not (copy.is_in_union or self._types.loses_bytes(value.type)):
            return None
        measure = self._types.layout.size if copy.is_in_union else self._types.data_size
        source = out.value(f"getelementptr i8, ptr {copy.slot}, i64 {copy.offset}")
        is_volatile = str("volatile" in store.flags).lower()
        target = f"{pointer.type} align {store.alignment} {pointer.value}"
        size = measure(value.type)
        return f"call void @llvm.memcpy({target}, ptr {source}, i64 {size}, i1 {is_volatile})"

    def _return(self, ret: Instruction, out: Writer) -> str:
        (value,) = ret.operands
        copy, solid = self._copies.get(value.value), self._types.solid(value.type)
        if not copy:
            copy = _Copy(self._slot(value.type), 0, False)
            out.add(f"store {value}, ptr {copy.slot}")
        source = out.value(f"getelementptr i8, ptr {copy.slot}, i64 {copy.offset}")
        return f"ret {solid} {out.value(f'load {solid}, ptr {source}')}"
