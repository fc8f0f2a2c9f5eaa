"""Kernels and variables by the names that they have in the source."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ptxtool.support.demangle import demangle

_SPELLINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"\(anonymous namespace\)::|\b_INTERNAL_\w+::|^::", ""),
        (r"\b(\d+)[uUlL]+\b", r"\1"),
        (r"\b(unsigned|long|short) int\b", r"\1"),
        (r"\bsize_t\b", "unsigned long"),
        (r"\bconst ([\w: ]+)", r"\1 const"),
        (r"\s+", ""),
    )
]


class SourceName(NamedTuple):
    name: str  # with its scopes and template arguments
    parameters: list[str] | None  # if the symbol tells them

    def __str__(self) -> str:
        return self.name + ("" if self.parameters is None else f"({', '.join(self.parameters)})")


def source_name(symbol: str) -> SourceName:
    text = demangle(re.sub(r"\$[0-9a-f]{6,}$", "", symbol)).replace("(anonymous namespace)::", "")
    name, *parameters = _outside_brackets(text, "(")
    if not parameters:
        return SourceName(name, None)
    listed = _outside_brackets(parameters[0][:-1], ",")
    return SourceName(name.removeprefix("void "), [each.strip() for each in listed if each])


def matches(wanted: str, symbols: Iterable[str]) -> list[str]:
    """The symbols that have this name, with or without template arguments and parameters."""
    wanted = _plain(wanted)
    names = {symbol: source_name(symbol) for symbol in symbols}
    return [
        symbol
        for symbol, source in names.items()
        if wanted in map(_plain, (str(source), source.name, source.name.partition("<")[0]))
    ]


def _plain(name: str) -> str:
    for pattern, plain in _SPELLINGS:
        name = pattern.sub(plain, name)
    return name


def _outside_brackets(text: str, separator: str) -> list[str]:
    parts, depth = [""], 0
    for character in text:
        if character == separator and not depth:
            parts.append("")
        else:
            parts[-1] += character
        depth += (character in "<({") - (character in ">)}")
    return parts
