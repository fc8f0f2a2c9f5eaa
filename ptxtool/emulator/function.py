"""A whole function: its prologue, labels and guards, and the way from quick code to hot code.

Quick code counts the statements that it executes. When the count has run out, at a call or at the
head of a loop, it asks for hot code that begins at that very place, hands it the registers, and
returns when that code does.
"""

import re
from collections import Counter
from itertools import pairwise

from ptxtool.emulator.abi import CALL_THREAD, REGISTER_ARGUMENTS, UNDEFINED_BYTE, State, padded
from ptxtool.emulator.instructions import decode
from ptxtool.emulator.translate.accesses import Access
from ptxtool.emulator.translate.frame import Frame
from ptxtool.emulator.translate.guesses import is_swap
from ptxtool.emulator.translate.linkage import Linkage, pointer
from ptxtool.emulator.translate.operation import Operation
from ptxtool.emulator.translate.special import local_top
from ptxtool.emulator.translate.values import PRED, U64, Value, unsigned
from ptxtool.formats.ptx.body import Statement, read_body
from ptxtool.formats.ptx.declarations import NAME
from ptxtool.formats.ptx.literals import Unreadable

START = -1
_ARGUMENTS = ", ".join(f"i64 %a{index}" for index in range(REGISTER_ARGUMENTS))
_UNDEFINED = int.from_bytes(bytes([UNDEFINED_BYTE] * 16))
_ITERATIONS_PER_TURN = 1 << 16  # so that even a loop that never ends lets Python see a signal


def translate(linkage: Linkage, number: int, name: str, entry: int | None) -> str:
    """Quick code (entry None), or hot code that begins at START or at a statement."""
    return _Translation(linkage, number, entry).text(name)


def _unused_results(statements: list[Statement]) -> set[int]:
    atomics = [each for each in statements if each.opcode.startswith("atom") and each.operands]
    operands = " ".join(" ".join(each.operands) for each in statements) if atomics else ""
    mentions = Counter(re.findall(NAME, operands))
    return {each.site for each in atomics if mentions[each.operands[0]] == 1}


class _Translation:
    def __init__(self, linkage: Linkage, number: int, entry: int | None) -> None:
        self._number, self._entry = number, entry
        self._function = function = linkage.symbols.functions[number]
        self._frame = Frame(linkage, function)
        self._code = self._frame.code
        self._heat = pointer(linkage.heat + 8 * number)
        body = function.body or range(0)
        self._statements = read_body(linkage.symbols.module.text, body, self._frame.scope)
        self._site = self._statements[0].site if self._statements else body.start
        self._targets: set[int] = set()
        self._loops: set[int] = set()
        self._handing_over: dict[int, Value] = {}  # the address of hot code, at each loop
        self._survey()
        branches = (
            i + 1 for i, each in enumerate(self._statements) if each.opcode.startswith("br")
        )
        starts = sorted({0, *self._targets, *branches, len(self._statements)})
        self._runs = {start: end - start for start, end in pairwise(starts)}  # without a branch

    def _survey(self) -> None:
        frame = self._frame
        parameters = {each.name: each for each in frame.offsets if each.space == "param"}
        if frame.linkage.checks_races:
            frame.guesses = frame.linkage.guesses.among(self._statements)
            frame.unused_results = _unused_results(self._statements)
        for index, statement in enumerate(self._statements):
            _, scope, _, opcode, operands, _ = statement
            if opcode.startswith(("bra", "brx")) and operands:
                name = operands[-1]
                targets = scope.targets(name) if opcode[2] == "x" else [scope.target(name)]
                self._targets.update(targets)
                self._loops.update(target for target in targets if target <= index)
            elif is_swap(statement):
                frame.swapped.update(operands[1:2])
            elif opcode.startswith(("mov", "cvta")) and operands:
                parameter = parameters.get(operands[-1].partition("+")[0])
                if parameter and not self._function.is_kernel:
                    frame.local_offset(frame.scope, parameter)

    def text(self, name: str) -> str:
        # The prologue is written last, when it is known what the body needs.
        self._body()
        if self._frame.linkage.counts_calls and self._frame.record_size:
            self._frame.local_size += 8
        self._epilogue()
        if self._entry is None and self._loops:
            self._hand_over()
        self._frame.drop_unread_stores()
        body, self._code.lines = self._code.lines, []
        self._prologue()
        rest = _ARGUMENTS if self._entry in (None, START) else "ptr %saved, i64 %top, i64 %locals"
        head = f"define i64 @{name}(ptr %call, ptr %result, {rest}) nounwind {{"
        return "\n".join([head, *self._code.lines, *body, "}", *self._code.helpers.values()])

    def _body(self) -> None:
        frame, code = self._frame, self._code
        code.emit("begin:")
        for parameter in frame.offsets:
            if register := frame.register(frame.scope, parameter.name):
                type = unsigned(register[1])
                source = frame.argument(parameter)
                frame.set(register, code.value(type, f"load {type.ir}, ptr {source}, align 1"))
        for index, statement in enumerate([*self._statements, None]):
            if index in self._targets:
                code.emit(f"br label %s{index}\ns{index}:")
                frame.known = {}
                if index in self._loops:
                    self._loop_head(index)
            if statement:
                if self._entry is None and index in self._runs:
                    self._count_down(self._heat, self._runs[index])
                self._statement(statement)
        code.emit("br label %leave")

    def _statement(self, statement: Statement) -> None:
        frame, code = self._frame, self._code
        if not statement.guard:
            self._instruction(statement)
            return
        guard = Operation(frame, statement).read(statement.guard, PRED)
        if statement.opcode in ("bra", "bra.uni") and len(statement.operands) == 1:
            target, after = statement.scope.target(statement.operands[0]), code.label()
            code.emit(f"br {guard}, label %s{target}, label %{after}\n{after}:")
            return
        before = dict(frame.known)
        with code.when(guard):
            self._instruction(statement)
        frame.known = {slot: old for slot, old in before.items() if frame.known.get(slot) is old}

    def _instruction(self, statement: Statement) -> None:
        """What cannot be translated fails when a thread reaches it, with its source line."""
        frame = self._frame
        mark = len(self._code.lines)
        try:
            apply, name, types, modifiers = decode(statement.opcode)
            op = Operation(frame, statement, name, types, modifiers)
            if (result := apply(op)) is not None:
                op.result(result)
            if op.unused:
                raise op.refusal()
        except Unreadable as error:
            frame.discard_from(mark)
            Operation(frame, statement).fail(State.REFUSED, str(error))

    def _count_down(self, counter: str, amount: int) -> Value:
        left = self._code.value(U64, f"load i64, ptr {counter}") - amount
        self._code.emit(f"store {left}, ptr {counter}")
        return left

    def _branch_if_spent(self, counter: str, when_spent: str) -> str:
        code, left = self._code, self._count_down(counter, 1)
        spent, onward = left.compare("slt", 0), code.label()
        code.emit(f"br {spent}, label %{when_spent}, label %{onward}")
        return onward

    def _loop_head(self, index: int) -> None:
        code = self._code
        onward = self._branch_if_spent(
            self._heat if self._entry is None else "%turn", f"spent{index}"
        )
        code.emit(f"spent{index}:")
        if self._entry is None:
            address = self._ask_for_hot_code(index)
            self._handing_over[index] = address
            code.emit(f"br {address.ne(0)}, label %hand_over, label %{onward}\n{onward}:")
        else:
            code.emit("call void @give_way(ptr %thread) cold")
            code.emit(f"store i64 {_ITERATIONS_PER_TURN}, ptr %turn\nbr label %{onward}\n{onward}:")

    def _ask_for_hot_code(self, entry: int) -> Value:
        operands = f"i64 {State.HOT}, i64 {self._number}, i64 {entry - START}, i64 0, ptr %call"
        return self._code.call(U64, "stop", operands)

    def _finish_in_hot_code(self, address: Value, arguments: str) -> None:
        code = self._code
        hot = code.name(f"inttoptr {address} to ptr")
        code.emit(f"ret {code.value(U64, f'call i64 {hot}(ptr %call, ptr %result, {arguments})')}")

    def _saved(self) -> tuple[dict[str, tuple[int, int]], int]:
        """The offset and size of each slot in what is handed over, and the size of it all."""
        sizes = {slot: padded(bits) // 8 for slot, bits in self._frame.loaded.items()}
        layout, end = {}, 0
        for slot, size in sorted({**sizes, **self._frame.buffers}.items()):
            layout[slot], end = (end, size), end + size
        return layout, end

    def _hand_over(self) -> None:
        frame, code = self._frame, self._code
        code.emit("hand_over:")
        sources = ", ".join(
            f"[{at.text}, %spent{index}]" for index, at in self._handing_over.items()
        )
        address = code.value(U64, f"phi i64 {sources}")
        for slot, (offset, size) in self._saved()[0].items():
            frame.copy(frame.offset("%saved", offset), slot, size)
        stack = "i64 %top, i64 %locals" if self._uses_stack else "i64 0, i64 0"
        self._finish_in_hot_code(address, f"ptr %saved, {stack}")

    @property
    def _uses_stack(self) -> bool:
        return bool(self._frame.locals or self._frame.local_size) or self._frame.moves_stack

    def _epilogue(self) -> None:
        frame, code = self._frame, self._code
        code.emit("leave:")
        frame.known = {}
        for result in self._function.results:
            if register := frame.register(frame.scope, result.name):
                value = frame.get(register, unsigned(register[1]))
                code.emit(f"store {value}, ptr {frame.result}, align 1")
        if self._uses_stack:
            code.emit("call void @set_local_top(ptr %thread, i64 %top, i64 0, ptr %call)")
        code.emit(f"ret {code.value(U64, f'load i64, ptr {frame.result}, align 1')}")

    def _prologue(self) -> None:
        frame, code = self._frame, self._code
        for slot, bits in frame.loaded.items():
            code.emit(f"{slot} = alloca i{bits}")
        for slot, size in {**frame.buffers, "%record": frame.record_size}.items():
            code.emit(f"{slot} = alloca [{size} x i8], align 16")
        own = frame.offset("%call", CALL_THREAD)
        code.emit(f"%thread = load ptr, ptr {own}, !invariant.load !{{}}")
        if self._entry is None:
            self._count_call()
        else:
            code.emit(f"%turn = alloca i64\nstore i64 {_ITERATIONS_PER_TURN}, ptr %turn")
            # The optimiser would take an undefined address to pass every check.
            for slot, size in frame.buffers.items():
                code.emit(f"call void @llvm.memset(ptr {slot}, i8 0, i64 {size}, i1 0)")
        for slot in frame.never_written() if self._entry is None else frame.loaded:
            undefined = code.constant(unsigned(frame.loaded[slot]), _UNDEFINED)
            code.emit(f"store {undefined}, ptr {slot}")
        if frame.record_size:
            code.emit(
                f"call void @check_depth(ptr %thread, ptr %record, i64 {self._site}, ptr %call)"
            )
            code.emit(f"store ptr %thread, ptr {frame.offset('%record', CALL_THREAD)}")
            code.emit("store ptr %call, ptr %record")
        if self._entry in (None, START):
            for index, buffer in frame.in_registers.values():
                code.emit(f"store i64 %a{index}, ptr {buffer}")
            self._open_local_frame()
            code.emit("br label %begin")
        else:
            for slot, (offset, size) in self._saved()[0].items():
                frame.copy(slot, frame.offset("%saved", offset), size)
            code.emit(f"br label %s{self._entry}")

    def _count_call(self) -> None:
        code = self._code
        code.emit(f"%saved = alloca [{self._saved()[1] if self._loops else 0} x i8]")
        onward = self._branch_if_spent(self._heat, "hot")
        code.emit("hot:")
        self._finish_in_hot_code(self._ask_for_hot_code(START), _ARGUMENTS)
        code.emit(f"{onward}:")

    def _open_local_frame(self) -> None:
        frame, code = self._frame, self._code
        if not self._uses_stack:
            return
        op = Operation(frame, Statement(self._site, frame.scope, None, "", []))
        code.emit(f"%top = add {local_top(op.frame)}, 0")
        raised = Value(code, U64, "%top") + (frame.local_align - 1)
        code.emit(f"%locals = and {raised}, {-frame.local_align}")
        start = Value(code, U64, "%locals")
        op.call("push_local", start, f"i64 {frame.local_size}, i64 {self._site}, ptr %call")
        for parameter in frame.offsets:
            offset = frame.locals.get((frame.scope.number, parameter.name))
            if offset is not None and parameter.size:
                copy = Access(op, "local", start + offset, 1, writes=True).locate()
                frame.copy(copy, frame.argument(parameter), parameter.size)
