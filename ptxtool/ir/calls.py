"""Function headers and calls, which have the same parts."""

import re
from typing import NamedTuple

from ptxtool.ir.layout import FLOAT_BITS, Layout, scalar_bits
from ptxtool.ir.syntax import NAME, closing, split, take_type

CALL_LINE = re.compile(r"^  (?:%\S+ = )?(?:(?:must|no)?tail )?(?:call|invoke) .*", re.M)
_CALLEE = re.compile(rf" ([@%]{NAME})\(")


class Argument(NamedTuple):
    type: str
    rest: str  # attributes, then the value or name

    def __str__(self) -> str:
        return f"{self.type} {self.rest}".rstrip()

    @property
    def passed_type(self) -> str:
        """For a struct that goes by value behind a pointer, the struct."""
        start = self.rest.find("byval(")
        return self.type if start < 0 else self.rest[start + 6 : closing(self.rest, start) - 1]


class Call(NamedTuple):
    """`<prefix> <result> <callee>(<arguments>)<suffix>`, a call or a function's first line."""

    prefix: str
    result: str
    callee: str
    arguments: tuple[Argument, ...]
    fixed: int | None  # for a variadic function, the number of named parameters
    suffix: str

    @staticmethod
    def parse(line: str) -> "Call | None":
        """None for inline assembly and calls of constant expressions."""
        callee = _CALLEE.search(f" {line}")
        if not callee:
            return None
        opening = callee.end() - 2
        end = closing(line, opening)
        listed = split(line[opening + 1 : end - 1])
        words = split(line[: callee.start()], " ")
        fixed = len(listed) - 1 if listed[-1:] == ["..."] else None
        if words[-1].startswith("("):
            fixed = len(split(words.pop()[1:-1])) - 1
        result = words.pop()
        if result.startswith("addrspace("):
            result = f"{words.pop()} {result}"
        arguments = tuple(Argument(*take_type(item)) for item in listed if item != "...")
        return Call(" ".join(words), result, callee[1], arguments, fixed, line[end:])

    def as_header(self) -> str:
        listed = [*map(str, self.arguments), *["..."] * (self.fixed is not None)]
        return (
            f"{self.prefix} {self.result} {self.callee}({', '.join(listed)}){self.suffix}".strip()
        )

    def as_call(self) -> str:
        called = self.result
        if self.fixed is not None:
            called += f" ({', '.join([*(a.type for a in self.arguments[: self.fixed]), '...'])})"
        listed = ", ".join(map(str, self.arguments))
        return f"  {self.prefix} {called} {self.callee}({listed}){self.suffix}"

    @property
    def assigned(self) -> str:
        """The name that a call gives its result, if any."""
        return self.prefix.partition(" = ")[0] if self.prefix.startswith("%") else ""

    def shape(self, layout: Layout) -> str:
        """What PTX passes, such as `int32(int64, float32)`: all that two sides must agree on."""
        passed = [_shape(a.passed_type, layout) for a in self.arguments[: self.fixed]]
        passed += ["..."] * (self.fixed is not None)
        return f"{_shape(self.result, layout)}({', '.join(passed)})"


def _shape(type_text: str, layout: Layout) -> str:
    bits = scalar_bits(type_text)
    if type_text in FLOAT_BITS:
        return f"float{bits}"
    if bits:
        return f"int{max(32, layout.size(type_text) * 8)}"
    return type_text if type_text == "void" else f"bytes{layout.size(type_text)}"
