"""Parameters and results that PTX cannot pass: empty types, integers of odd widths, and
vectors of those.

Each travels as the integer that has its size, or as one byte. Every function and every call is
changed by the same rule, so calls through pointers and between inputs still agree.
"""

from ptxtool.ir.function import Function, Writer
from ptxtool.ir.globals import is_intrinsic
from ptxtool.ir.instructions import Call, Instruction
from ptxtool.ir.layout import Layout
from ptxtool.ir.module import IrModule
from ptxtool.ir.types import Type
from ptxtool.ir.values import Operand

_USUAL_WIDTHS = (1, 8, 16, 32, 64)
_OF_INTEGERS = ("noundef", "signext", "zeroext", "inreg", "range")


def repair(module: IrModule) -> None:
    empty = [
        "{}",
        "[0 x",
        " x i1>",
        *(name for name in module.types if not module.layout.size(name)),
    ]
    for function in module.functions(declared_too=True):
        is_suspect = function.may_use(*empty) or function.may_use_odd_integers()
        if is_suspect and not is_intrinsic(function.name):
            _Rewriter(module.layout).rewrite(function)


class _Rewriter:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def _carrier(self, own: Type, *, of_kernel: bool = False) -> Type | None:
        """The type that travels in place of this one, if it cannot."""
        if not own.is_sized:
            return None
        size = self._layout.size(own)
        if not size:
            return Type("i8")
        if own.is_vector:
            return Type(f"i{size * 8}") if own.element.bits % 8 else None
        odd = 64 < own.bits < size * 8 or (of_kernel and own.bits not in (*_USUAL_WIDTHS, size * 8))
        return Type(f"i{size * 8}") if odd and own.is_integer else None

    def rewrite(self, function: Function) -> None:
        function.rewrite_calls(self._call)
        signature, parameters = function.signature, []
        if result := self._carrier(signature.result):
            function.rewrite(self._return, "ret")
        prologue = function.writer("arrived")
        for parameter in signature.parameters:
            if carrier := self._carrier(parameter.passed_type, of_kernel=function.is_kernel):
                arrived = Operand(carrier, parameter.value)
                if function.is_definition:
                    function.replace(
                        arrived.value, prologue.value(_unpacked(parameter, arrived, prologue))
                    )
                parameter = arrived
            parameters.append(_not_returned(parameter) if result else parameter)
        if result:
            attributes = signature.attributes.without(*_OF_INTEGERS)
            signature = signature._replace(attributes=attributes, result=result)
        function.signature = signature._replace(parameters=tuple(parameters))
        if prologue.lines:
            function.prepend(prologue)

    def _packed(self, original: Operand, out: Writer) -> Operand:
        if not (carrier := self._carrier(original.passed_type)):
            return original
        if not self._layout.size(original.passed_type):
            return Operand(carrier, "0")
        bits = _as_integer(original.type)
        number = out.value(f"bitcast {original.plain} to {bits}")
        return Operand(
            carrier, number if bits == carrier else out.value(f"zext {bits} {number} to {carrier}")
        )

    def _return(self, ret: Instruction, out: Writer) -> Instruction:
        return ret._replace(operands=(self._packed(ret.operands[0], out),))

    def _call(self, call: Call, out: Writer) -> Call | str | None:
        if is_intrinsic(call.function) or call.assembly:
            return None
        named = [self._packed(each, out) for each in call.arguments[: call.fixed]]
        changed = call._replace(arguments=(*named, *call.arguments[len(named) :]))
        if not (carrier := self._carrier(call.result)):
            return changed
        changed = changed._replace(
            name=out.name(),
            attributes=call.attributes.without(*_OF_INTEGERS),
            result=carrier,
            arguments=tuple(map(_not_returned, changed.arguments)),
        )
        out.add(changed)
        return _unpacked(Operand(call.result), Operand(carrier, changed.name), out)


def _as_integer(own: Type) -> str:
    return f"i{own.length * own.element.bits}"


def _unpacked(original: Operand, arrived: Operand, out: Writer) -> str:
    if original.by_value:
        return "alloca i8"
    if not (original.type.bits or original.type.is_vector):
        return f"freeze {original.type} poison"
    bits = _as_integer(original.type)
    number = arrived.value if bits == arrived.type else out.value(f"trunc {arrived} to {bits}")
    return f"bitcast {bits} {number} to {original.type}"


def _not_returned(operand: Operand) -> Operand:
    return operand._replace(attributes=operand.attributes.without("returned"))
