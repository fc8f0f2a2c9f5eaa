"""The first line of a function."""

import re
from functools import lru_cache
from typing import NamedTuple

from ptxtool.ir.instructions import (
    Call,
    shape_of,
    take_result,
)
from ptxtool.ir.layout import Layout
from ptxtool.ir.syntax import NAME, closing, split
from ptxtool.ir.types import Type
from ptxtool.ir.values import Attributes, Operand

_NAMED = re.compile(rf"@({NAME})\(")


class Signature(NamedTuple):
    """`<attributes> <result> @<name>(<parameters>) <suffix>`"""

    attributes: Attributes  # the convention, and those of the result
    result: Type
    name: str
    parameters: tuple[Operand, ...]
    is_variadic: bool
    suffix: Attributes  # the function's attributes or their group, its comdat, and so on

    def __str__(self) -> str:
        listed = ", ".join([*map(str, self.parameters), *["..."] * self.is_variadic])
        return " ".join([*self.attributes, self.result, f"@{self.name}({listed})", *self.suffix])

    def shape(self, layout: Layout) -> str:
        return shape_of(self.result, self.parameters, self.is_variadic, layout)

    @staticmethod
    def of(call: Call, name: str) -> Signature:
        """That of any function which the call may reach."""
        parameters = tuple(each.as_passed("") for each in call.arguments[: call.fixed])
        none = Attributes()
        return Signature(none, call.result, name, parameters, call.fixed is not None, none)

    def call_with_zeros(self) -> Call:
        zeros = tuple(each.as_passed("zeroinitializer") for each in self.parameters)
        fixed = len(zeros) if self.is_variadic else None
        return Call("", "", "call", Attributes(), self.result, fixed, f"@{self.name}", zeros)


@lru_cache(maxsize=1024)
def parse_signature(header: str) -> Signature:
    named = _NAMED.search(header)
    assert named, header
    end = closing(header, named.end() - 1)
    listed, has_body = split(header[named.end() : end - 1]), header.endswith("{")
    parameters = (Operand.parse_argument(each, named=has_body) for each in listed if each != "...")
    suffix = re.sub(r"\b(personality|prefix|prologue) (\S+) |(!\S+) (?=!)", _joined, header[end:])
    words = (word.replace("\0", " ") for word in Attributes.parse(suffix.removesuffix("{")))
    attributes, result = take_result(split(header[: named.start()], " "))
    return Signature(
        attributes, result, named[1], tuple(parameters), "..." in listed, Attributes(words)
    )


def _joined(words: re.Match[str]) -> str:
    return words[0].replace(" ", "\0")
