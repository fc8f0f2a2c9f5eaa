"""Floating-point operations with no PTX instruction, or only an approximate one. Each becomes a
call of the maths library."""

from functools import partial

from ptxtool.ir.function import Writer
from ptxtool.ir.instructions import Call, Instruction
from ptxtool.ir.module import IrModule
from ptxtool.ir.types import Type
from ptxtool.ir.values import Attributes
from ptxtool.legalize.library_calls import LIBM

_PLAIN = "sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 exp10 log log2 log10 pow"
_PAIRS = "frexp modf sincos sincospi"
_TO_INTEGER = {"lround": "round", "llround": "round", "lrint": "rint", "llrint": "rint"}
_APPROXIMABLE = ("sin", "cos", "tan", "exp", "exp10", "log", "log2", "log10")
_OPERATIONS = (*f"{_PLAIN} {_PAIRS} powi ldexp".split(), *_TO_INTEGER)
_ON_SOME_TYPES = ("canonicalize", "fptosi.sat", "fptoui.sat")


def repair(module: IrModule) -> None:
    intrinsics = module.intrinsics(*(f"llvm.{name}" for name in (*_OPERATIONS, *_ON_SOME_TYPES)))
    for function in module.functions():
        function.rewrite(partial(_remainder, module), "frem")
        function.rewrite_calls(partial(_lowered, module), intrinsics)


def _remainder(module: IrModule, frem: Instruction, out: Writer) -> Call | None:
    callee = f"@llvm.fmod.{'_'.join(filter(str.isalnum, frem.type.strip('<>').split()))}"
    call = Call(
        frem.name, "", "call", Attributes(frem.flags), frem.type, None, callee, frem.operands
    )
    return _lowered(module, call, out)


def _lowered(module: IrModule, call: Call, _: Writer) -> Call | None:
    operation, value_type = call.function.split(".")[1], call.arguments[0].type.element
    if value_type.bits > 64:
        return None  # refused as unsupported, if it is reached
    if operation == "canonicalize" and value_type != "bfloat":
        return None
    if operation.startswith("fpto") and 1 < call.result.element.bits <= 64:
        return None
    fast = operation in _APPROXIMABLE and call.attributes.has("afn", "fast")
    name = call.function.replace("llvm.", "ptxtool.fast." if fast else "ptxtool.")
    if name not in module.globals:
        module.add(_Helper(module, operation, fast).define(name, call))
    return call._replace(callee=f"@{name}")


class _Helper:
    """Writes the function that stands for one intrinsic, a vector lane at a time."""

    def __init__(self, module: IrModule, operation: str, fast: bool) -> None:
        self._module, self._operation, self._fast = module, operation, fast
        self._out = Writer()
        self._emit = self._out.value

    def define(self, name: str, call: Call) -> str:
        types = [argument.type for argument in call.arguments]
        results = call.result.members or [call.result]
        values = ["poison"] * len(results)
        lanes = types[0].is_vector
        for lane in range(types[0].length):
            operands = [
                self._emit(f"extractelement {t} %a{i}, i32 {lane}") if t.is_vector else f"%a{i}"
                for i, t in enumerate(types)
            ]
            scalars = self._scalar(
                [t.element for t in types], operands, [t.element for t in results]
            )
            values = [
                self._emit(f"insertelement {t} {v}, {t.element} {s}, i32 {lane}") if lanes else s
                for t, v, s in zip(results, values, scalars, strict=True)
            ]
        value = values[0] if len(results) == 1 else "poison"
        for i, field in enumerate(results if len(results) > 1 else ()):
            value = self._emit(f"insertvalue {call.result} {value}, {field} {values[i]}, {i}")
        parameters = ", ".join(f"{t} %a{i}" for i, t in enumerate(types))
        header = f"define internal {call.result} @{name}({parameters}) alwaysinline nounwind {{"
        return "\n".join([header, *self._out.lines, f"  ret {call.result} {value}", "}"])

    def _scalar(self, types: list[Type], operands: list[str], results: list[Type]) -> list[str]:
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
        if Type(own).bits < 32:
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
        self._out.add(call)
        return ""

    def _saturated(self, real: str, operand: str, integer: str) -> str:
        bits = Type(integer).bits - (self._operation == "fptosi")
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
