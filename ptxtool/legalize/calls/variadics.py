"""Structures passed through `...`, and IR's own `va_arg`.

clang passes a structure as its members, one by one, and reads it back whole. The back end lays each
member out as if it stood alone, so the padding and the alignment of the whole are lost. The members
are put together again, from the memory that they were loaded from.
"""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

from ptxtool.ir.constants import as_instruction
from ptxtool.ir.function import Function, Writer
from ptxtool.ir.instructions import Call, Instruction, parse
from ptxtool.ir.layout import round_up
from ptxtool.ir.module import IrModule
from ptxtool.ir.types import Type
from ptxtool.ir.values import Attributes, Operand
from ptxtool.legalize.finding import Finding
from ptxtool.legalize.marks import AS_WRITTEN, OBJECTS_IN_PLACE


class _Whole(NamedTuple):
    type: Type
    pointer: Operand
    alignment: int  # of this one object
    members: int


def repair(module: IrModule) -> Iterator[Finding]:
    evidence = _Alignments(module)
    for function in module.functions():
        function.rewrite(partial(_read_argument, module), "va_arg")
        if function.may_use("...)"):
            caller = _Caller(module, function, evidence)
            function.rewrite_calls(caller.with_whole_structures, having="...)")
            for name in caller.doubtful[:1]:
                headline = (
                    f"{{}} passes {name} through '...', and clang leaves its alignment unsaid"
                )
                note = "it is a member of something else here; copy it to a variable, and pass that"
                yield Finding(function.name, 0, headline, note)


def _read_argument(module: IrModule, read: Instruction, out: Writer) -> str:
    cursor, own = read.operands[0], read.operands[1].type
    size, alignment = module.layout.extent(own)
    beyond = out.value(
        f"getelementptr i8, ptr {out.value(f'load ptr, {cursor}')}, i64 {alignment - 1}"
    )
    at = out.value(f"call ptr @llvm.ptrmask(ptr {beyond}, i64 {-alignment})")
    out.add(f"store ptr {out.value(f'getelementptr i8, ptr {at}, i64 {size}')}, {cursor}")
    return f"load {own}, ptr {at}"


class _Alignments:
    """IR has no word for `packed` or `aligned` on a type, but the type's objects show them."""

    def __init__(self, module: IrModule) -> None:
        self._module = module

    @cached_property
    def of_objects(self) -> dict[Type, int]:
        seen = [(v.type, v.alignment) for v in (item.variable for item in self._module.data())]
        for function in self._module.functions(declared_too=True):
            seen += [(each.type, each.alignment) for each in function.instructions("alloca")]
            by_value = (each for each in function.signature.parameters if each.by_value)
            seen += [(p.by_value, int(p.attributes.value("align") or 0)) for p in by_value]
        # The least, since one variable may ask for more than its type.
        return dict(sorted((pair for pair in seen if pair[0].is_named and pair[1]), reverse=True))


class _Caller:
    def __init__(self, module: IrModule, function: Function, evidence: _Alignments) -> None:
        self._layout, self._function, self._evidence = module.layout, function, evidence
        self._module = module
        self.doubtful: list[str] = []

    def with_whole_structures(self, call: Call, out: Writer) -> Call | None:
        is_clangs = any(each.attributes.has("noundef") for each in call.arguments)
        if call.fixed is None or not (is_clangs or self._has_mark(call)):
            return None
        rest, grouped = list(call.arguments[call.fixed :]), list[Operand | _Whole]()
        while rest:  # the last member tells how many there are
            whole = self._whole(rest)
            grouped.insert(0, whole or rest[-1])
            del rest[-(whole.members if whole else 1) :]
        arguments, offset = list(call.arguments[: call.fixed]), 0
        for each in grouped:
            arguments.append(
                self._by_value(each, offset, out) if isinstance(each, _Whole) else each
            )
            size, alignment = self._layout.extent(arguments[-1].passed_type)
            offset = round_up(offset, alignment) + size
        return call._replace(arguments=tuple(arguments))

    def _has_mark(self, call: Call) -> bool:
        return self._module.attributes_of(call).has(AS_WRITTEN, OBJECTS_IN_PLACE)

    def _whole(self, arguments: list[Operand]) -> _Whole | None:
        """The structure that the last arguments are. Only its members lack `noundef`."""
        last = self._load_of(arguments[-1])
        if not last or not self._is_followed_by_its_call(last):
            return None
        pointer = last.operands[1]
        step = self._step_to(pointer.value)
        members = [own for _, own in self._layout.fields(step.type)] if step else []
        if (
            step
            and members
            and [each.number for each in step.operands[2:]] == [0, len(members) - 1]
        ):
            loads = [*map(self._load_of, arguments[-len(members) :])]
            if loads[0] and [each and each.type for each in loads] == members:
                return _Whole(step.type, step.operands[1], loads[0].alignment, len(members))
        if pointer.is_local:
            return None
        return _Whole(self._holding_only(last.type, pointer), pointer, last.alignment, 1)

    def _holding_only(self, member: Type, constant: Operand) -> Type:
        """A constant address does not show the step to a first member."""
        step, variable = self._step_to(constant.value), self._module.variable(constant.value[1:])
        own = step.type if step else variable.type if variable else member
        indices = iter([each.number or 0 for each in step.operands[3:]] if step else [])
        while own.is_array or self._layout.fields(own):
            index = next(indices, None)
            if index is None and [each for _, each in self._layout.fields(own)] == [member]:
                return own
            own = own.element if own.is_array else self._layout.fields(own)[index or 0][1]
        return member

    def _load_of(self, argument: Operand) -> Instruction | None:
        made = None if argument.attributes else self._function.definition(argument.value)
        return made if isinstance(made, Instruction) and made.opcode == "load" else None

    def _is_followed_by_its_call(self, load: Instruction) -> bool:
        """With nothing in between that could change the memory."""
        for each in self._function.instructions_after(load):
            if isinstance(each, Call):
                return any(argument.value == load.name for argument in each.arguments)
            if each.opcode not in ("load", "getelementptr") and not self._is_to_the_stack(each):
                return False
        return False

    def _is_to_the_stack(self, store: Instruction) -> bool:
        """As clang does with the two halves of a complex number."""
        step = self._step_to(store.operands[1].value) if store.opcode == "store" else None
        return bool(step and step.type.is_struct and not step.type.is_named)

    def _step_to(self, pointer: str) -> Instruction | None:
        is_constant = pointer.startswith("getelementptr")
        made = parse(as_instruction(pointer)) if is_constant else self._function.definition(pointer)
        return made if isinstance(made, Instruction) and made.opcode == "getelementptr" else None

    def _by_value(self, whole: _Whole, offset: int, out: Writer) -> Operand:
        size, pointer = self._layout.size(whole.type), whole.pointer
        least, most = self._alignment(whole)
        if round_up(offset, least) != round_up(offset, most):
            self.doubtful.append(whole.type.name.partition(".")[2] or "a structure")
        if pointer.type.space:
            pointer = Operand(Type.pointer(), out.value(f"addrspacecast {pointer} to ptr"))
        passed = f"byval({self._layout.solid(size, least)})", f"align {whole.alignment}"
        return pointer._replace(attributes=Attributes(passed))

    def _alignment(self, whole: _Whole) -> tuple[int, int]:
        """The least and the most that its type may have."""
        size, natural = self._layout.extent(whole.type)
        most = min(whole.alignment, size & -size) or 1
        if known := self._evidence.of_objects.get(whole.type):
            return (min(known, size & -size or 1),) * 2
        pointer = whole.pointer.value
        while (step := self._step_to(pointer)) and not (step.type.is_struct and step.operands[3:]):
            pointer = step.operands[1].value
        if not step:
            return most, most
        # A member is as aligned as its place happens to be.
        members = [member for _, member in self._layout.fields(whole.type)]
        is_padded = members[-1:] and members[-1].is_array and members[-1].element == "i8"
        is_packed = any(self._layout.extent(each).alignment > natural for each in members)
        return natural, max(natural, most) if is_padded or is_packed else natural
