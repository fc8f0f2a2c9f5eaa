"""Branches, calls and the ways for a thread to end. The statement at index n has the label sn."""

from ptxtool.run.emulator.abi import CALL_HEADER, CALLEE_BITS, MIN_RESULT, State, padded
from ptxtool.run.emulator.instructions.table import rule
from ptxtool.run.emulator.translate.linkage import argument_offsets, pointer, signature
from ptxtool.run.emulator.translate.operation import Operation
from ptxtool.run.emulator.translate.values import U32, U64, Value, unsigned
from ptxtool.run.reader.body import split
from ptxtool.run.reader.literals import Unreadable, is_literal

rule("ret", "", "uni")(lambda op: op.leave("br label %leave"))
rule("bra", "", "uni")(
    lambda op: op.leave(f"br label %s{op.scope.target(op.operand(op.count - 1))}")
)
rule("exit")(lambda op: op.fail(State.EXIT))
rule("trap brkpt")(lambda op: op.fail(State.TRAP))


@rule("nanosleep", "u32")
def _sleep(op: Operation) -> None:
    op.source(0)
    op.code.emit("call preserve_allcc void @pause()")


@rule("brx", "", "idx uni")
def _branch_by_index(op: Operation) -> None:
    index, targets = op.source(0, U32), op.scope.targets(op.operand(op.count - 1))
    if not targets:
        raise op.refusal()
    op.require(index < len(targets), "the index of brx.idx is outside its table")
    cases = " ".join(f"i32 {case}, label %s{target}" for case, target in enumerate(targets))
    op.leave(f"switch {index}, label %s{targets[0]} [{cases}]")


@rule("call", "", "uni")
def _call(op: Operation) -> None:
    frame, code = op.frame, op.code
    operands = [op.operand(index) for index in range(max(1, op.count))]
    results = split(operands.pop(0)[1:-1]) if operands[0][0] == "(" else []
    if len(results) > 1 or not operands:
        raise op.refusal()
    arguments = split(operands[1][1:-1]) if operands[1:] and operands[1][0] == "(" else []
    size = _pass(op, arguments)
    returned = frame.register(op.scope, results[0]) if results else None
    named = frame.parameter(op.scope, results[0]) if results and not returned else None
    if results and not returned and (not named or named[0] not in frame.buffers):
        raise op.refusal()
    result, room = named or (frame.buffer("ignored", MIN_RESULT), MIN_RESULT)
    number = _callee(op, operands[0], size, padded(room, MIN_RESULT))
    code.emit(f"store {number | op.site << CALLEE_BITS}, ptr {frame.offset('%record', 8)}")
    entry = code.name(f"getelementptr ptr, ptr {pointer(frame.linkage.entries)}, {number}")
    code.emit(f"call void {code.name(f'load ptr, ptr {entry}')}(ptr %record, ptr {result})")
    if returned:
        type = unsigned(returned[1])
        frame.set(returned, code.value(type, f"load {type.ir}, ptr {result}"))


def _pass(op: Operation, arguments: list[str]) -> int:
    """Copy the arguments into the call record, and give their size."""
    frame = op.frame
    sources: list[tuple[str | Value, int]] = []
    for text in arguments:
        if register := frame.register(op.scope, text):
            sources.append((frame.get(register, unsigned(register[1])), padded(register[1]) // 8))
        elif is_literal(text):
            bits = 32 if text[:2] in ("0f", "0F") else 64
            sources.append((op.read(text, unsigned(bits)), 8))
        elif parameter := frame.parameter(op.scope, text):
            sources.append(parameter)
        else:
            raise Unreadable(f"'{text}' cannot be passed to a function")
    *offsets, end = argument_offsets(size for _, size in sources)
    record = frame.outgoing(end)
    for (source, size), offset in zip(sources, offsets, strict=True):
        if isinstance(source, Value):
            op.code.emit(f"store {source}, ptr {frame.offset(record, offset)}, align 1")
        else:
            frame.copy(frame.offset(record, offset), source, size)
    return end - CALL_HEADER


def _callee(op: Operation, name: str, arguments: int, room: int) -> Value:
    symbols = op.frame.linkage.symbols
    if op.frame.register(op.scope, name):
        sizes = f"i64 {arguments}, i64 {room}, i64 {op.site}, ptr %call"
        return op.code.call(U64, "callee", op.read(name, U64), sizes)
    if name not in symbols.numbers:
        raise Unreadable(f"the function '{name}' is not declared")
    needs, gives = signature(symbols.functions[symbols.numbers[name]])
    if needs > arguments or gives > room:
        raise Unreadable(f"this call does not match the declaration of '{name}'")
    return op.code.constant(U64, symbols.numbers[name])
