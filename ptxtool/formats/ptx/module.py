"""A module's statements, with their types. Bodies are only delimited, which keeps this quick."""

import re
from typing import NamedTuple

from ptxtool.formats.ptx.declarations import NAME, Declaration, read_declarations, read_parameters
from ptxtool.formats.ptx.literals import Unreadable
from ptxtool.formats.ptx.statements import Statement, statements, without_comments
from ptxtool.support.errors import InputError

_FUNCTION = re.compile(
    rf"""(?:\.(?:visible|weak|extern)\s+)*\.(?:entry|func)\b\s*
        (?:\.attribute\s*\((?:[^()]|\([^()]*\))*\)\s*)?
        (?:\((?P<results>[^)]*)\)\s*)? (?P<name>{NAME}) \s* (?:\((?P<parameters>[^)]*)\))?
        (?P<directives>.*)""",
    re.VERBOSE | re.DOTALL,
)
_ALIAS = re.compile(rf"\.alias\s+({NAME})\s*,\s*({NAME})")
_WITHOUT_MEANING = ("version", "target", "file", "DWARF", "pragma", "section")
_STATIC = re.compile(
    r"\.(?:shared|global|const)(?<!\w\.const)(?<!\w\.shared)(?<!\w\.global)\s[^;]*"
)


class Function(NamedTuple):
    name: str
    is_kernel: bool
    results: tuple[Declaration, ...]
    parameters: tuple[Declaration, ...]
    directives: str  # such as .maxntid
    body: range | None  # offsets into the module's text; None if it is only declared


class PtxModule:
    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self.functions: dict[str, Function] = {}
        self.variables: dict[str, Declaration] = {}
        self.aliases: dict[str, str] = {}
        try:
            self.text = without_comments(text)
            for statement in statements(self.text):
                try:
                    self._read(statement)
                except Unreadable as error:
                    raise error.on_line_of(self.text, statement.start) from None
        except Unreadable as error:
            raise InputError(f"{name}: PTX line {error.line}: {error}") from None

    def line(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def _read(self, statement: Statement) -> None:
        if head := statement.is_function and _FUNCTION.fullmatch(statement.head):
            self._read_function(statement, head)
        elif alias := _ALIAS.fullmatch(statement.head):
            self.aliases[alias[1]] = alias[2]
        elif statement.kind == "address_size":
            if statement.text.split()[1:] != ["64"]:
                raise Unreadable("only 64-bit addresses are supported")
        elif statement.kind not in _WITHOUT_MEANING:
            for variable in read_declarations(statement.text.removesuffix(";")):
                if not variable.extern or variable.name not in self.variables:
                    self.variables[variable.name] = variable

    def _read_function(self, statement: Statement, head: re.Match[str]) -> None:
        body, start = None, statement.start
        if statement.is_definition:
            opening = statement.text.index("{", len(statement.head))
            body = range(start + opening + 1, start + len(statement.text) - 1)
        if body is not None or head["name"] not in self.functions:
            self.functions[head["name"]] = Function(
                head["name"],
                statement.kind == "entry",
                read_parameters(head["results"] or ""),
                read_parameters(head["parameters"] or ""),
                head["directives"],
                body,
            )
        for static in _STATIC.findall(self.text, body.start, body.stop) if body else ():
            for variable in read_declarations(static):
                name = inner_name(head["name"], variable)
                self.variables[name] = variable._replace(name=name)


def inner_name(function: str, variable: Declaration) -> str:
    """Variables that outlive the function that declares them are listed with the module's."""
    return f"{function}::{variable.name}[{variable.size}]"
