"""Branches, calls and the ways for a thread to end. The statement at index n has the label sn."""

from ptxtool.emulator.abi import CALLEE_BITS, REGISTER_ARGUMENTS, State, padded
from ptxtool.emulator.instructions.table import rule
from ptxtool.emulator.translate.linkage import (
    argument_offsets,
    argument_register,
    pointer,
    result_in_memory,
)
from ptxtool.emulator.translate.operation import Operation
from ptxtool.emulator.translate.prototypes import Shape
from ptxtool.emulator.translate.values import U32, U64, Value, unsigned
from ptxtool.formats.ptx.body import split
from ptxtool.formats.ptx.literals import Unreadable, is_literal

rule("ret", "", "uni")(lambda op: op.leave("br label %leave"))
rule("bra", "", "uni")(
    lambda op: op.leave(f"br label %s{op.scope.target(op.operand(op.count - 1))}")
)
rule("trap brkpt")(lambda op: op.fail(State.TRAP))


@rule("exit")
def _exit(op: Operation) -> None:
    op.wait(State.DONE)
    op.leave("unreachable")


@rule("nanosleep", "u32")
def _sleep(op: Operation) -> None:
    op.source(0)
    op.call("give_way")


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
    words = _pass(op, arguments)
    register = frame.register(op.scope, results[0]) if results else None
    named = frame.parameter(op.scope, results[0]) if results else None
    if results and not named and not (register and register[1] <= 64):
        raise op.refusal()
    room = result_in_memory(named[1]) if named else 0
    if named and named[0] not in frame.buffers:
        raise op.refusal()
    number = _callee(op, operands[0], _shape(op, arguments, results, operands[-1]))
    code.emit(f"store {number | op.site << CALLEE_BITS}, ptr {frame.offset('%record', 8)}")
    entry = code.name(f"getelementptr ptr, ptr {pointer(frame.linkage.entries)}, {number}")
    passed = ", ".join(["ptr %record", f"ptr {named[0] if named and room else 'null'}", *words])
    returned = code.value(U64, f"call i64 {code.name(f'load ptr, ptr {entry}')}({passed})")
    if register:
        frame.set(register, returned)
    elif named and not room:
        code.emit(f"store {returned}, ptr {named[0]}")


def _pass(op: Operation, arguments: list[str]) -> list[str]:
    """Fill the call record. Gives the arguments that go in registers."""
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
    words = ["i64 undef"] * REGISTER_ARGUMENTS
    for (source, size), offset in zip(sources, offsets, strict=True):
        index = argument_register(offset, size)
        if index is not None and isinstance(source, Value):
            words[index] = str(source.cast(U64))
        elif index is not None:
            words[index] = str(op.code.value(U64, f"load i64, ptr {source}, align 1"))
        elif isinstance(source, Value):
            op.code.emit(f"store {source}, ptr {frame.offset(record, offset)}, align 1")
        else:
            frame.copy(frame.offset(record, offset), source, size)
    return words


def _shape(op: Operation, arguments: list[str], results: list[str], last: str) -> Shape:
    if prototype := op.scope.prototype(last):
        if (len(arguments), len(results)) != tuple(map(len, prototype)):
            raise Unreadable("this call does not match its prototype")
        return Shape.of(*prototype)
    passed = [found[0] if (found := op.scope.find(each)) else None for each in arguments]
    return Shape.of(passed, [found[0] for each in results if (found := op.scope.find(each))])


def _callee(op: Operation, name: str, shape: Shape) -> Value:
    symbols, callees = op.frame.linkage.symbols, op.frame.linkage.callees
    if op.frame.register(op.scope, name):
        rest = f"ptr {pointer(callees.table_for(shape))}, i64 {op.site}, ptr %call"
        return op.code.call(U64, "callee", "ptr %thread", op.read(name, U64), rest)
    if name not in symbols.numbers:
        raise Unreadable(f"the function '{name}' is not declared")
    if not ((declared := callees.shapes[symbols.numbers[name]]) and shape.can_call(declared)):
        raise Unreadable(f"this call does not match the declaration of '{name}'")
    return op.code.constant(U64, symbols.numbers[name])
