"""The top level of a PTX module. Function bodies are only delimited, which keeps this quick."""

import re
from typing import NamedTuple

from ptxtool.errors import InputError
from ptxtool.run.reader.declarations import NAME, Declaration, read_declarations, read_parameters
from ptxtool.run.reader.literals import Unreadable

_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_ITEM = re.compile(
    rf"""\s*+(?P<item>
        \.(?:version|target|file)\b[^\n]*
      | \.address_size\s+(?P<address_size>\d+)
      | (?:@@DWARF|\.pragma)\b[^\n]*
      | \.section\b[^{{]*\{{[^}}]*\}}
      | \.alias\s+(?P<alias>{NAME})\s*,\s*(?P<aliasee>{NAME})\s*;
      | (?:\.(?:visible|weak|extern)\s+)*\.(?P<kind>entry|func)\b\s*
          (?:\.attribute\s*\((?:[^()]|\([^()]*\))*\)\s*)?
          (?:\((?P<results>[^)]*)\)\s*)? (?P<name>{NAME}) \s* (?:\((?P<parameters>[^)]*)\))?
          (?P<directives>(?:\.pragma[^;]*;|[^{{;])*+) (?P<end>[{{;])
      | (?P<variable>\.[^;]*);
      | \Z
    )""",
    re.VERBOSE,
)
_BRACE = re.compile(r'[{}]|"[^"\n]*"')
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


class Module:
    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self.text = _COMMENT.sub(_without_comment, text)  # line numbers stay as they were
        self.functions: dict[str, Function] = {}
        self.variables: dict[str, Declaration] = {}
        self.aliases: dict[str, str] = {}
        at = 0
        try:
            while at < len(self.text):
                match = _ITEM.match(self.text, at)
                if not match:
                    raise Unreadable(f"cannot read '{self.text[at:].split()[0][:40]}'")
                at = self._read_item(match)
        except Unreadable as error:
            at = len(self.text) - len(self.text[at:].lstrip())
            raise InputError(f"{name}: PTX line {self.line(at)}: {error}") from None

    def line(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def _read_item(self, match: re.Match[str]) -> int:
        if match["kind"]:
            return self._read_function(match)
        if match["variable"]:
            for variable in read_declarations(match["variable"]):
                if not variable.extern or variable.name not in self.variables:
                    self.variables[variable.name] = variable
        elif match["alias"]:
            self.aliases[match["alias"]] = match["aliasee"]
        elif match["address_size"] not in (None, "64"):
            raise Unreadable("only 64-bit addresses are supported")
        return match.end()

    def _read_function(self, match: re.Match[str]) -> int:
        body = range(match.end(), self._closing_brace(match.end())) if match["end"] == "{" else None
        if body is not None or match["name"] not in self.functions:
            self.functions[match["name"]] = Function(
                match["name"],
                match["kind"] == "entry",
                read_parameters(match["results"] or ""),
                read_parameters(match["parameters"] or ""),
                match["directives"],
                body,
            )
        if body is None:
            return match.end()
        for static in _STATIC.findall(self.text, body.start, body.stop):
            for variable in read_declarations(static):
                name = inner_name(match["name"], variable)
                self.variables[name] = variable._replace(name=name)
        return body.stop + 1

    def _closing_brace(self, start: int) -> int:
        depth = 1
        for brace in _BRACE.finditer(self.text, start):
            depth += (brace[0] == "{") - (brace[0] == "}")
            if depth == 0:
                return brace.start()
        raise Unreadable("the file ends inside this function")


def inner_name(function: str, variable: Declaration) -> str:
    """Variables that outlive the function that declares them are listed with the module's."""
    return f"{function}::{variable.name}[{variable.size}]"


def _without_comment(match: re.Match[str]) -> str:
    text = match[0]
    return text if text[0] == '"' else "\n" * text.count("\n") or " "
