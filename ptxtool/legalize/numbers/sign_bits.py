"""fneg and fabs change one bit, and the optimiser makes them from integers' xor and and.

PTX's neg and abs may return any NaN for a NaN. So where the result's bits can be seen, and not
just its value, an integer instruction takes their place.
"""

from collections.abc import Iterator
from functools import partial

from ptxtool.ir.function import Function, Writer
from ptxtool.ir.instructions import Call, Instruction
from ptxtool.ir.module import IrModule
from ptxtool.ir.values import Operand
from ptxtool.legalize.setting import Setting
from ptxtool.support.graphs import reach

_SHOW_BITS = ("store", "bitcast", "ret", "insertvalue", "atomicrmw")
_PASS_BITS_ON = {"fneg", "select", "freeze", "insertelement", "extractelement", "shufflevector"}
_COMPUTE = {"fadd", "fsub", "fmul", "fdiv", "fpext", "fptrunc", "sitofp", "uitofp"}
_ON_THE_SIGN = ("llvm.fabs.", "llvm.copysign.")
_REGISTERS = {16: "h", 32: "r", 64: "l"}


def repair(module: IrModule, _: Setting) -> None:
    for function in module.functions():
        if function.may_use(" fneg ", "@llvm.fabs."):
            change = partial(_with_integers, function, _seen(function))
            function.rewrite(change, "fneg")
            function.rewrite_calls(change, having="@llvm.fabs.")


def _seen(function: Function) -> set[str]:
    """The locals whose bits can reach memory, an integer or another function."""
    shown = [each for line in function.instructions(*_SHOW_BITS) for each in line.operands]
    shown += [each for call in function.calls() if _shows_bits(call) for each in call.arguments]
    floats = (each.value for each in shown if each.type.element.is_float)
    return set(reach(floats, lambda value: _sources_of_bits(function.definition(value))))


def _shows_bits(call: Call) -> bool:
    return not (_computes(call) or call.function.startswith((*_ON_THE_SIGN, "llvm.is.fpclass.")))


def _computes(line: Instruction | Call | None) -> bool:
    """Then a NaN that it gives is of its own choosing."""
    if not isinstance(line, Call):
        return bool(line and line.opcode in _COMPUTE)
    name = line.function
    is_maths = name.startswith("llvm.") and not name.startswith((*_ON_THE_SIGN, "llvm.nvvm."))
    return line.result.element.is_float and (is_maths or ".approx." in name or ".rn." in name)


def _sources_of_bits(line: Instruction | Call | None) -> Iterator[str]:
    if isinstance(line, Call):
        yield from (each.value for each in line.arguments if line.function.startswith(_ON_THE_SIGN))
    elif line and line.opcode == "phi":
        yield from (value for value, _ in line.incoming)
    elif line and line.opcode in _PASS_BITS_ON:
        yield from (each.value for each in line.operands)


def _with_integers(
    function: Function, seen: set[str], line: Instruction | Call, out: Writer
) -> str | None:
    is_fabs = isinstance(line, Call)
    flags = line.attributes if isinstance(line, Call) else line.flags
    (source,) = line.arguments if isinstance(line, Call) else line.operands
    bits = source.type.element.bits
    if line.name not in seen or bits not in _REGISTERS or {"nnan", "fast"} & set(flags):
        return None
    # abs.f64 even keeps the sign of a NaN.
    if _computes(function.definition(source.value)) and not (is_fabs and bits == 64):
        return None
    mask = _unknown_to_the_back_end(source, (1 << bits - 1) - is_fabs, out)
    integer = out.value(f"bitcast {source} to {mask.type}")
    result = out.value(f"{'and' if is_fabs else 'xor'} {mask}, {integer}")
    return f"bitcast {mask.type} {result} to {source.type}"


def _unknown_to_the_back_end(like: Operand, mask: int, out: Writer) -> Operand:
    """It would turn a constant's xor into neg again. ptxas folds this."""
    bits = like.type.element.bits
    integers = like.type.with_element(f"i{bits}")
    value = out.value(f'call i{bits} asm "mov.b{bits} $0, {mask:#x};", "={_REGISTERS[bits]}"()')
    if like.type.is_vector:
        first = out.value(f"insertelement {integers} poison, i{bits} {value}, i32 0")
        lanes = f"{like.type.with_element('i32')} zeroinitializer"
        value = out.value(f"shufflevector {integers} {first}, {integers} poison, {lanes}")
    return Operand(integers, value)
