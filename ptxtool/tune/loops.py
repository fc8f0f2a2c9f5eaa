"""Loops for which LLVM's thresholds give the wrong answer. One with a `#pragma` is left alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ptxtool.ir.function import Function
from ptxtool.ir.instructions import Instruction, attached
from ptxtool.ir.module import IrModule
from ptxtool.ir.pointers import base_of
from ptxtool.ir.values import Operand

_SHORT = 512
_CALL, _FOR_A_CALL = re.compile(r" @(?!llvm\.)\S+\("), 80  # instructions, once it is inlined
_UNROLLED_FOR_AN_ARRAY = 4000  # instructions
_LARGEST_ARRAY = 512  # bytes, which have to fit a thread's registers


class _Counted(NamedTuple):
    """It goes on while `counter + step` is below `end`."""

    node: str
    counter: Instruction
    step: Operand
    end: int
    body: range  # roughly, in its function's text


def advise(module: IrModule) -> None:
    nodes = module.metadata
    for function in module.functions():
        for loop in _counted_loops(function) if "!llvm.loop" in function.text else ():
            asked = (nodes.texts.get(each, "") for each in nodes.items(loop.node))
            if any("llvm.loop.unroll" in each for each in asked):
                continue
            if advice := _advice(module, function, loop):
                new = nodes.add(f'!{{!"llvm.loop.unroll.{advice}"}}')
                nodes[loop.node] = f"{nodes.texts[loop.node][:-1]}, {new}}}"


def _advice(module: IrModule, function: Function, loop: _Counted) -> str:
    if loop.step.is_local:
        # `i < 256; i += blockDim.x` has a round or two, and to unroll it would take a division.
        return "runtime.disable" * (loop.end <= _SHORT)
    starts = (Operand(loop.counter.type, value).number for value, _ in loop.counter.incoming)
    start = next((each for each in starts if each is not None), None)
    if start is None or (step := loop.step.number or 0) <= 0:
        return ""
    body = function.text[loop.body.start : loop.body.stop]
    size = body.count("\n  ") + _FOR_A_CALL * len(_CALL.findall(body))
    is_affordable = (loop.end - start) // step * size <= _UNROLLED_FOR_AN_ARRAY
    return "full" * (is_affordable and _walks_an_array(module, function, loop))


def _walks_an_array(module: IrModule, function: Function, loop: _Counted) -> bool:
    """One on the stack, which unrolling lets into registers."""
    if " = alloca " not in function.text:
        return False
    casts = (each.name for each in function.users(loop.counter.name) if each.opcode.endswith("ext"))
    uses = (use for index in (loop.counter.name, *casts) for use in function.users(index))
    for step in (each for each in uses if each.opcode == "getelementptr"):
        array = function.definition(base_of(step.name, function)[0])
        if isinstance(array, Instruction) and array.opcode == "alloca":
            return module.layout.size(array.type) <= _LARGEST_ARRAY
    return False


def _counted_loops(function: Function) -> Iterator[_Counted]:
    def made(value: Operand, opcode: str) -> Instruction | None:
        found = function.definition(value.value)
        return found if isinstance(found, Instruction) and found.opcode == opcode else None

    for jump in function.instructions("br i1"):
        if not (node := attached(jump, "llvm.loop")) or not (
            test := made(jump.operands[0], "icmp")
        ):
            continue
        tested, end = test.operands[0], test.operands[1].number
        # The optimiser may test the counter itself, against an end that is one step less.
        if counter := made(tested, "phi"):
            values = (made(Operand(counter.type, value), "add") for value, _ in counter.incoming)
            following = next(filter(None, values), None)
        else:
            following = made(tested, "add")
            counter = following and made(following.operands[0], "phi")
        if counter and following and following.operands[0].value == counter.name and end:
            body = range(counter.position, jump.position)
            yield from [_Counted(node, counter, following.operands[1], end, body)] * (end > 0)
