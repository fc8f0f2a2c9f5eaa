"""Floating-point operations with no PTX instruction, or only an approximate one. Each becomes a
call of the maths library."""

import re
from itertools import count

from ptxtool.ir.calls import Call
from ptxtool.ir.layout import scalar_bits, sequence_of
from ptxtool.ir.module import Module
from ptxtool.ir.syntax import split, take_type
from ptxtool.legalize.library_calls import LIBM

_PLAIN = "sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 exp10 log log2 log10 pow"
_PAIRS = "frexp modf sincos sincospi"
_TO_INTEGER = {"lround": "round", "llround": "round", "lrint": "rint", "llrint": "rint"}
_APPROXIMABLE = ("sin", "cos", "tan", "exp", "exp10", "log", "log2", "log10")
_OPERATIONS = "|".join([*f"{_PLAIN} {_PAIRS} powi ldexp fmod".split(), *_TO_INTEGER])
_INTRINSIC = re.compile(
    rf"llvm\.(?:({_OPERATIONS}|canonicalize(?=\.\w*bf16))|(fpto[su]i)\.sat(?=\.(?:v\d+)?i(?:6[5-9]|[7-9]\d|\d{{3,}})\.))\.[\w.]+"
)
_FREM = re.compile(r" = frem ((?:(?:nnan|ninf|nsz|arcp|contract|afn|reassoc|fast) )*)(.*)")
_CALL = re.compile(rf"^  .*call .* @{_INTRINSIC.pattern}\(.*", re.M)


def repair(module: Module) -> None:
    with_frem = module.functions(" = frem ")
    for function in with_frem:
        function.text = _FREM.sub(_frem_as_call, function.text)
    if not with_frem and not any(map(_INTRINSIC.fullmatch, module.globals)):
        return

    def lowered(line: re.Match[str]) -> str:
        call, operation = Call.parse(line[0]), line[1] or line[2]
        assert call
        value_type = call.arguments[0].type
        if scalar_bits(_element(value_type)) > 64:
            return line[0]  # refused as unsupported, if it is reached
        fast = operation in _APPROXIMABLE and bool({"afn", "fast"} & set(call.prefix.split()))
        name = call.callee.replace("@llvm.", "ptxtool.fast." if fast else "ptxtool.")
        if name not in module.globals:
            module.add(_Helper(module, operation, fast).define(name, call))
        return call._replace(callee=f"@{name}").as_call()

    for function in module.functions("@llvm."):
        function.text = _CALL.sub(lowered, function.text)


def _frem_as_call(frem: re.Match[str]) -> str:
    first, second, *metadata = split(frem[2])
    value_type = take_type(first)[0]
    if scalar_bits(_element(value_type)) > 64:
        return frem[0]
    suffix = re.sub(r"\W", "", value_type)
    call = f" = call {frem[1]}{value_type} @llvm.fmod.{suffix}({first}, {value_type} {second})"
    return ", ".join([call, *metadata])


def _element(type_text: str) -> str:
    return (sequence_of(type_text) or (1, type_text))[1]


class _Helper:
    """Writes the function that stands for one intrinsic, a vector lane at a time."""

    def __init__(self, module: Module, operation: str, fast: bool) -> None:
        self._module, self._operation, self._fast = module, operation, fast
        self._lines: list[str] = []
        self._numbers = count()

    def _emit(self, instruction: str) -> str:
        name = f"%v{next(self._numbers)}"
        self._lines.append(f"  {name} = {instruction}")
        return name

    def define(self, name: str, call: Call) -> str:
        types = [argument.type for argument in call.arguments]
        results = split(call.result[1:-1]) if call.result[0] == "{" else [call.result]
        values = ["poison"] * len(results)
        lanes = sequence_of(types[0])
        for lane in range(lanes[0] if lanes else 1):
            operands = [
                self._emit(f"extractelement {t} %a{i}, i32 {lane}") if sequence_of(t) else f"%a{i}"
                for i, t in enumerate(types)
            ]
            scalars = self._scalar([*map(_element, types)], operands, [*map(_element, results)])
            values = [
                self._emit(f"insertelement {t} {v}, {_element(t)} {s}, i32 {lane}") if lanes else s
                for t, v, s in zip(results, values, scalars, strict=True)
            ]
        value = values[0] if len(results) == 1 else "poison"
        for i, field in enumerate(results if len(results) > 1 else ()):
            value = self._emit(f"insertvalue {call.result} {value}, {field} {values[i]}, {i}")
        parameters = ", ".join(f"{t} %a{i}" for i, t in enumerate(types))
        header = f"define internal {call.result} @{name}({parameters}) alwaysinline nounwind {{"
        return "\n".join([header, *self._lines, f"  ret {call.result} {value}", "}"])

    def _scalar(self, types: list[str], operands: list[str], results: list[str]) -> list[str]:
        """Half precision is computed in single precision."""
        narrow = types[0]
        wide = "double" if narrow == "double" else "float"
        if narrow != wide:
            operands = [
                self._emit(f"fpext {t} {v} to {wide}") if t == narrow else v
                for t, v in zip(types, operands, strict=True)
            ]
        typed = [f"{wide if t == narrow else t} {v}" for t, v in zip(types, operands, strict=True)]
        values = self._compute(wide, typed, results[-1])
        return [
            self._emit(f"fptrunc {wide} {v} to {t}") if t == narrow != wide else v
            for t, v in zip(results, values, strict=True)
        ]

    def _compute(self, real: str, operands: list[str], last_result: str) -> list[str]:
        operation = self._operation
        if operation == "canonicalize":
            return [self._emit(f"call {real} @llvm.canonicalize({operands[0]})")]
        if operation in _TO_INTEGER:
            rounded = self._emit(f"call {real} @llvm.{_TO_INTEGER[operation]}({operands[0]})")
            return [self._emit(f"fptosi {real} {rounded} to {last_result}")]
        if operation.startswith("fpto"):
            return [self._saturated(real, operands[0], last_result)]
        if operation not in _PAIRS.split():
            return [self._library(real, real, [*operands[:1], *map(self._as_int, operands[1:])])]
        stored = "i32" if operation == "frexp" else real
        both = operation.startswith("sincos")
        slots = [self._emit(f"alloca {stored}") for _ in range(1 + both)]
        pointers = [f"ptr {slot}" for slot in slots]
        first = self._library(real, "void" if both else real, operands + pointers)
        return [first] * (not both) + [self._emit(f"load {stored}, {p}") for p in pointers]

    def _as_int(self, operand: str) -> str:
        """An exponent of any width as the library's int."""
        own = operand.partition(" ")[0]
        if own[0] != "i" or own == "i32":
            return operand
        if scalar_bits(own) < 32:
            return f"i32 {self._emit(f'sext {operand} to i32')}"
        value = self._emit(f"call {own} @llvm.smin({operand}, {own} {2**31 - 1})")
        value = self._emit(f"call {own} @llvm.smax({own} {value}, {own} {-(2**31)})")
        return f"i32 {self._emit(f'trunc {own} {value} to i32')}"

    def _library(self, real: str, result: str, operands: list[str]) -> str:
        single = real == "float"
        name = f"{LIBM}{'fast_' * (self._fast and single)}{self._operation}{'f' * single}"
        parameters = ", ".join(operand.partition(" ")[0] for operand in operands)
        self._module.add(f"declare {result} @{name}({parameters})")
        call = f"call {result} @{name}({', '.join(operands)})"
        if result != "void":
            return self._emit(call)
        self._lines.append(f"  {call}")
        return ""

    def _saturated(self, real: str, operand: str, integer: str) -> str:
        bits = scalar_bits(integer) - (self._operation == "fptosi")
        lowest = -(1 << bits) if self._operation == "fptosi" else 0
        if real == "float":
            operand = f"double {self._emit(f'fpext {operand} to double')}"
        value = self._emit(f"{self._operation} {operand} to {integer}")
        for test, limit, result in (
            ("oge", 1 << bits, (1 << bits) - 1),
            ("ole", lowest, lowest),
            ("uno", 0, 0),
        ):
            beyond = self._emit(f"fcmp {test} {operand}, {limit}.0")
            value = self._emit(f"select i1 {beyond}, {integer} {result}, {integer} {value}")
        return value
