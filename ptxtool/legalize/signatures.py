"""Parameters and results that PTX cannot pass: empty types and integers of odd widths.

Each travels as the integer that has its size, or as one byte. Every function and every call is
changed by the same rule, so calls through pointers and between inputs still agree.
"""

import re
from itertools import count

from ptxtool.ir.calls import CALL_LINE, Argument, Call
from ptxtool.ir.layout import Layout, scalar_bits
from ptxtool.ir.module import Global, Module
from ptxtool.ir.syntax import replace_local, split, starting_with, take_type

_USUAL_WIDTHS = (1, 8, 16, 32, 64)
_ODD_INTEGER = r"i(?!(?:1|8|16|32|64|128)\b)\d+\b"
_INTEGER_ATTRIBUTE = re.compile(r"\b(noundef|signext|zeroext|returned|inreg|range\(.*?\))(?: |$)")


def repair(module: Module) -> bool:
    empty = [re.escape(name) for name in module.types if not module.layout.size(name)]
    suspect = re.compile("|".join([_ODD_INTEGER, r"\{\}", r"\[0 x", *empty]))
    changed = False
    for item in module.globals.values():
        if item.is_function and not item.name.startswith("llvm.") and suspect.search(item.text):
            before = item.text
            _Rewriter(module.layout, suspect).rewrite(item)
            changed |= item.text != before
    return changed


class _Rewriter:
    def __init__(self, layout: Layout, suspect: re.Pattern[str]) -> None:
        self._layout, self._suspect = layout, suspect
        self._names = (f"%abi.{number}" for number in count())

    def _carrier(self, type_text: str, *, of_kernel: bool = False) -> str:
        """The type that travels in place of this one, if it cannot."""
        if type_text in ("void", "metadata", "token"):
            return ""
        size, bits = self._layout.size(type_text), scalar_bits(type_text)
        if not size:
            return "i8"
        odd = 64 < bits < size * 8 or (of_kernel and bits not in (*_USUAL_WIDTHS, size * 8))
        return f"i{size * 8}" if odd and type_text[0] == "i" else ""

    def rewrite(self, function: Global) -> None:
        header = Call.parse(function.header)
        assert header
        body = CALL_LINE.sub(self._call, function.body)
        parameters, prologue = [], ""
        for parameter in header.arguments:
            if carrier := self._carrier(parameter.passed_type, of_kernel=function.is_kernel):
                name = parameter.rest.rpartition(" ")[2] if body else ""
                if body:
                    stand_in = next(self._names)
                    body = replace_local(body, name, stand_in)
                    prologue += f"  {stand_in} = {self._unpacked(parameter, carrier, name)}\n"
                parameter = Argument(carrier, name)
            parameters.append(parameter)
        changed = header._replace(arguments=tuple(parameters))
        if carrier := self._carrier(header.result):
            changed = _returning(changed, carrier)
            body = re.sub(r"^  ret (.*)", lambda ret: self._ret(ret[1], carrier), body, flags=re.M)
        first_line = function.text.partition("\n")[0]
        if changed != header:
            first_line = first_line.replace(function.header, changed.as_header())
        function.text = f"{first_line}\n{starting_with(prologue, body)}".rstrip("\n")

    def _unpacked(self, original: Argument, carrier: str, value: str) -> str:
        if original.passed_type != original.type:
            return "alloca i8"
        if not scalar_bits(original.type):
            return f"freeze {original.type} poison"
        return f"trunc {carrier} {value} to {original.type}"

    def _packed(self, original: Argument, carrier: str, lines: list[str]) -> Argument:
        if not scalar_bits(original.passed_type):
            return Argument(carrier, "0")
        name, value = next(self._names), _INTEGER_ATTRIBUTE.sub("", original.rest)
        lines.append(f"  {name} = zext {original.type} {value} to {carrier}")
        return Argument(carrier, name)

    def _ret(self, operands: str, carrier: str) -> str:
        value, *metadata = split(operands)
        lines: list[str] = []
        packed = self._packed(Argument(*take_type(value)), carrier, lines)
        return "\n".join([*lines, f"  ret {', '.join([str(packed), *metadata])}"])

    def _call(self, line: re.Match[str]) -> str:
        call = Call.parse(line[0]) if self._suspect.search(line[0]) else None
        if not call or call.callee.startswith("@llvm."):
            return line[0]
        before: list[str] = []
        arguments = list(call.arguments)
        for index, argument in enumerate(call.arguments[: call.fixed]):
            if carrier := self._carrier(argument.passed_type):
                arguments[index] = self._packed(argument, carrier, before)
        changed, after = call._replace(arguments=tuple(arguments)), []
        if carrier := self._carrier(call.result):
            name = next(self._names)
            changed = _returning(changed, carrier)
            changed = changed._replace(prefix=name + changed.prefix.removeprefix(call.assigned))
            unpacked = self._unpacked(Argument(call.result, ""), carrier, name)
            after = [f"  {call.assigned} = {unpacked}"]
        return line[0] if changed == call else "\n".join([*before, changed.as_call(), *after])


def _returning(call: Call, carrier: str) -> Call:
    arguments = tuple(a._replace(rest=a.rest.replace("returned ", "")) for a in call.arguments)
    prefix = _INTEGER_ATTRIBUTE.sub("", call.prefix)
    return call._replace(prefix=prefix, result=carrier, arguments=arguments)
